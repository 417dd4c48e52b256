- name: Reload systemd
  ansible.builtin.systemd_service:
    daemon_reload: true
  when: "'systemd' in nomad_cni_result.reload"

- name: See which of Nomad and keepalived run
  ansible.builtin.command: # noqa: command-instead-of-module
    argv: [systemctl, is-active, --quiet, "{{ nomad_cni_nomad_service if item == 'nomad' else item }}"]
  loop: "{{ nomad_cni_result.reload | default([]) | reject('eq', 'systemd') }}"
  register: nomad_cni_running
  changed_when: false
  failed_when: false
  check_mode: false

# A restart of keepalived would move the virtual IP.
- name: Reload them
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: reloaded
  loop: >-
    {{ nomad_cni_running.results | default([]) | selectattr('rc', 'defined') | selectattr('rc', 'eq', 0)
       | map(attribute='cmd') | map('last') }}
