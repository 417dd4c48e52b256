calicogen_binary: /usr/local/bin/calicogen
calicogen_binary_source: ""
