- name: Install calicogen
  ansible.builtin.import_role:
    name: calicogen.calico.binary

- name: Install Calico and apply the inventory
  calicogen.calico.install:
    inventory: "{{ calicogen_role_inventories }}"
    role_variables: "{{ calicogen_role_variables }}"
    name: "{{ calicogen_inventory_name }}"
    mode: "{{ 'operator' if calicogen_operator | bool else 'manifest' }}"
    kubeconfig: "{{ calicogen_kubeconfig }}"
    context: "{{ calicogen_context or omit }}"
    wait_for_node: "{{ calicogen_node_name or omit }}"
    allow: "{{ calicogen_allow }}"
    prune: "{{ calicogen_prune }}"
    wait: "{{ calicogen_wait }}"
    backup: "{{ calicogen_backup or omit }}"
    atomic: "{{ calicogen_atomic }}"
    timeout: "{{ calicogen_timeout }}"
    source: "{{ calicogen_source or omit }}"
    sha256: "{{ calicogen_sha256 or omit }}"
    binary: "{{ calicogen_usable_binary | default(omit, true) }}"
  register: calicogen_result

- name: Keep a copy of the manifests
  calicogen.calico.manifests:
    inventory: "{{ calicogen_role_inventories }}"
    role_variables: "{{ calicogen_role_variables }}"
    dest: "{{ calicogen_custom_resources_path }}"
    layout: file
    mode: "0600"
    binary: "{{ calicogen_usable_binary | default(omit, true) }}"
  diff: false
  when: calicogen_operator | bool

- name: Install calicoctl
  ansible.builtin.import_tasks: calicoctl.yml
  when: calicogen_calicoctl | bool
