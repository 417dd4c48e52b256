DOCUMENTATION:
  name: validate
  short_description: Check inventories and manifests together
  description:
    - Returns every finding, errors included, and fails on none of them.
  extends_documentation_fragment:
    - calicogen.calico.options.filter
  author: The calicogen project

EXAMPLES: |
  - name: Allow no warning either
    ansible.builtin.assert:
      that: calico | calicogen.calico.validate | length == 0

RETURN:
  _value:
    description: The findings, with the fields of C(calicogen validate -o json).
    type: list
    elements: dict
