- name: Bring the networks up at boot
  ansible.builtin.systemd_service:
    name: calicogen-nomad.service
    enabled: true
    daemon_reload: "{{ 'systemd' in nomad_cni_result.reload }}"

- name: Start the repair timer
  ansible.builtin.systemd_service:
    name: calicogen-nomad.timer
    enabled: true
    state: started

# A restart would move the virtual IP.
- name: Run keepalived
  ansible.builtin.systemd_service:
    name: keepalived
    enabled: true
    state: "{{ 'reloaded' if 'keepalived' in nomad_cni_result.reload else 'started' }}"
  when: nomad_cni_wanted.role == 'ingress'

- name: Tell Nomad of the change
  when: "'nomad' in nomad_cni_result.reload"
  block:
    - name: See whether Nomad runs
      ansible.builtin.command: # noqa: command-instead-of-module
        argv: [systemctl, is-active, --quiet, "{{ nomad_cni_nomad_service }}"]
      register: nomad_cni_nomad
      changed_when: false
      failed_when: false
      check_mode: false

    - name: Reload Nomad
      ansible.builtin.systemd_service:
        name: "{{ nomad_cni_nomad_service }}"
        state: reloaded
      when: nomad_cni_nomad.rc == 0
