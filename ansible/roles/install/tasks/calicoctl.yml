- name: Download calicoctl
  calicogen.calico.calicoctl:
    release: "{{ calicogen_version }}"
    dest: "{{ calicogen_calicoctl_path }}"
    source: "{{ calicogen_calicoctl_source or omit }}"
    sha256: "{{ calicogen_calicoctl_sha256 or omit }}"
    binary: "{{ calicogen_usable_binary | default(omit, true) }}"

- name: Make the folder for its configuration
  ansible.builtin.file:
    path: "{{ calicogen_config_dir }}"
    state: directory
    mode: "0700"

- name: Point calicoctl at the cluster
  ansible.builtin.template:
    src: calicoctl.cfg.j2
    dest: "{{ calicogen_config_dir }}/calicoctl.cfg"
    mode: "0600"
