argument_specs:
  main:
    short_description: Install the calicogen binary on a host
    description:
      - The collection's modules need no installed binary. This one is for people and for services, and it saves
        sending one along with each task.
    options:
      calicogen_binary:
        description: Where to install it.
        type: path
        default: /usr/local/bin/calicogen
      calicogen_binary_source:
        description:
          - The file on the controller to install. The default is the collection's own binary for the host's platform.
          - If the collection has none, as in a checkout, O(calicogen_binary) must be there already.
        type: str
        default: ""
