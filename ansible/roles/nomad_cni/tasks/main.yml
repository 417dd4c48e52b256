- name: Install calicogen
  ansible.builtin.import_role:
    name: calicogen.calico.binary

- name: Check the spec against the host
  calicogen.calico.nomad_info:
    spec: "{{ nomad_cni_spec }}"
    host: "{{ nomad_cni_host or omit }}"
    binary: "{{ calicogen_usable_binary | default(omit, true) }}"
  register: nomad_cni_wanted

- name: Install the tools
  ansible.builtin.import_tasks: tools.yml
  when: nomad_cni_install_dependencies | bool

- name: Install keepalived
  ansible.builtin.package:
    name: keepalived
    state: "{{ nomad_cni_keepalived_state }}"
  when: nomad_cni_wanted.role == 'ingress'

- name: Set up the host
  block:
    - name: Set up the container networks
      calicogen.calico.nomad:
        spec: "{{ nomad_cni_spec }}"
        host: "{{ nomad_cni_host or omit }}"
        program: "{{ calicogen_binary }}"
        binary: "{{ calicogen_usable_binary | default(omit, true) }}"
      register: nomad_cni_result
  # If the networks fail to come up, the files are written all the same, and no later run sees them change.
  always:
    - name: Tell the services of changed files
      ansible.builtin.import_tasks: reload.yml
      when:
        - nomad_cni_manage_services | bool
        - nomad_cni_result.reload is defined

# In check mode, the units of a new host do not exist yet.
- name: Look after the services
  ansible.builtin.import_tasks: services.yml
  when:
    - nomad_cni_manage_services | bool
    - not (ansible_check_mode and 'systemd' in nomad_cni_result.reload)
