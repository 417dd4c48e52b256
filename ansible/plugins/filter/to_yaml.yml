DOCUMENTATION:
  name: to_yaml
  short_description: Render an inventory as one YAML stream
  description:
    - Returns the text that C(calicogen render) prints, after every check.
  extends_documentation_fragment:
    - calicogen.calico.options.filter
  author: The calicogen project

EXAMPLES: |
  - name: Show the manifests for Calico 3.31
    ansible.builtin.debug:
      msg: "{{ calico | calicogen.calico.to_yaml(release='3.31') }}"

RETURN:
  _value:
    description: The manifests, as text.
    type: str
