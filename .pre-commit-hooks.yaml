- id: calicogen
  name: calicogen validate
  description: Say what the cluster would refuse in Calico inventories and manifests.
  # Rules look at all inputs together, so the hook checks whole folders. Name yours in `args`.
  entry: calicogen validate
  args: [.]
  pass_filenames: false
  language: system
  # pre-commit leaves deleted files out of its list, and a deletion can break what remains.
  always_run: true
