DOCUMENTATION:
  name: render
  short_description: Render an inventory as a list of manifests
  description:
    - Returns the manifests as dictionaries, after every check. An error fails the task and names the inventory's key.
  extends_documentation_fragment:
    - calicogen.calico.options.filter
  author: The calicogen project

EXAMPLES: |
  - name: Name every manifest
    ansible.builtin.debug:
      msg: "{{ calico | calicogen.calico.render | map(attribute='metadata.name') }}"

RETURN:
  _value:
    description: The manifests.
    type: list
    elements: dict
