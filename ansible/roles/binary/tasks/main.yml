- name: Find the host's platform
  ansible.builtin.command: uname -sm
  register: calicogen_uname
  changed_when: false
  check_mode: false

- name: Provide the calicogen binary
  vars:
    calicogen_binary_file: "{{ calicogen_binary_source or calicogen_uname.stdout | calicogen.calico.binary }}"
  block:
    - name: Install the calicogen binary
      ansible.builtin.copy:
        src: "{{ calicogen_binary_file }}"
        dest: "{{ calicogen_binary }}"
        mode: "0755"
      diff: false
      register: calicogen_copied
      when: calicogen_binary_file | length > 0

    - name: Look for a binary that something else installed
      ansible.builtin.stat:
        path: "{{ calicogen_binary }}"
        get_checksum: false
      register: calicogen_installed
      when: calicogen_binary_file | length == 0

    - name: Stop without a binary
      ansible.builtin.fail:
        msg: >-
          This copy of the collection has no binary for {{ calicogen_uname.stdout }}. Install the built collection
          (the branch `ansible-collection`, or the tarball of `cargo xtask dist`), set calicogen_binary_source,
          or install {{ calicogen_binary }} yourself.
      when: calicogen_binary_file | length == 0 and not calicogen_installed.stat.exists

# In check mode it may not be there yet, and then the modules bring their own.
- name: Name the binary for the tasks that follow
  ansible.builtin.set_fact:
    calicogen_usable_binary: "{{ '' if ansible_check_mode and calicogen_copied is changed else calicogen_binary }}"
