- name: Bring the networks up at boot
  ansible.builtin.systemd_service:
    name: calicogen-nomad.service
    enabled: true

- name: Start the repair timer
  ansible.builtin.systemd_service:
    name: calicogen-nomad.timer
    enabled: true
    state: started

- name: Run keepalived
  ansible.builtin.systemd_service:
    name: keepalived
    enabled: true
    state: started
  when: nomad_cni_wanted.role == 'ingress'
