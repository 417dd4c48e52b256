# calicogen makes the Installation of these.
calicogen_role_variables:
  calicogen_version: "{{ calicogen_version }}"
  calicogen_cidr: "{{ calicogen_cidr }}"
  calicogen_block_size: "{{ calicogen_block_size }}"
  calicogen_encapsulation: "{{ calicogen_encapsulation }}"
  calicogen_nat_outgoing: "{{ calicogen_nat_outgoing }}"
  calicogen_mtu: "{{ calicogen_mtu }}"
  calicogen_registry: "{{ calicogen_registry }}"
  calicogen_ip_autodetection_cidrs: "{{ calicogen_ip_autodetection_cidrs }}"
  calicogen_operator: "{{ calicogen_operator | bool }}"
  calicogen_apply_only: "{{ calicogen_apply_only | bool }}"

calicogen_role_suffixed: "{{ query('ansible.builtin.varnames', '^calicogen_inventory__') | sort(case_sensitive=true) }}"
calicogen_role_inventories: >-
  {{ ([calicogen_inventory] + query('ansible.builtin.vars', *calicogen_role_suffixed)) | flatten(1) }}
