DOCUMENTATION:
  name: binary
  short_description: Find the calicogen binary that the collection carries for a platform
  description:
    - Returns its path on the controller, or an empty string where the collection has none.
  options:
    _input:
      description: The platform, as C(uname -sm) prints it.
      type: str
      required: true
  author: The calicogen project

EXAMPLES: |
  - name: Show where the binary is
    ansible.builtin.debug:
      msg: "{{ 'Linux x86_64' | calicogen.calico.binary }}"

RETURN:
  _value:
    description: The path.
    type: str
