DOCUMENTATION:
  name: images
  short_description: List the container images that an inventory needs
  description:
    - Returns what an air-gapped mirror must hold, with the inventory's registry, path and prefix applied.
  extends_documentation_fragment:
    - calicogen.calico.options.filter
  author: The calicogen project

EXAMPLES: |
  - name: List the images to mirror
    ansible.builtin.debug:
      msg: "{{ calico | calicogen.calico.images(release='3.31.7') }}"

RETURN:
  _value:
    description: The image references.
    type: list
    elements: str
