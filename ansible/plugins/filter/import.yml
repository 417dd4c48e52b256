DOCUMENTATION:
  name: import
  short_description: Turn manifests into an inventory
  description:
    - Returns the shortest inventory that renders these manifests.
  extends_documentation_fragment:
    - calicogen.calico.options.filter
  author: The calicogen project

EXAMPLES: |
  - name: Adopt a file of policies
    ansible.builtin.set_fact:
      calico: "{{ lookup('ansible.builtin.file', 'policies.yml') | calicogen.calico.import }}"

RETURN:
  _value:
    description: The inventory.
    type: dict
