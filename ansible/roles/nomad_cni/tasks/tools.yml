- name: Find the distribution
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr]
  when: ansible_facts.os_family is undefined

- name: Install iproute2 and the firewall's tools
  ansible.builtin.package:
    name: "{{ nomad_cni_wanted.tools | map('replace', 'iproute2', nomad_cni_iproute) }}"
    state: present
  vars:
    nomad_cni_iproute: "{{ 'iproute' if ansible_facts.os_family == 'RedHat' else 'iproute2' }}"
