#!/usr/bin/env bash
# For the scripts that start a server, to be sourced.
#
# A server takes seconds to bind its port, and another script may look for one meanwhile. So a port is
# reserved, as a folder in /tmp, until the script that chose it ends.

reservations=()
trap '((${#reservations[@]} == 0)) || rmdir "${reservations[@]}"' EXIT

# free_port VARIABLE: sets it to a port that nobody uses or has reserved, below the ephemeral range.
free_port() {
  local candidate
  for _ in {1..1000}; do
    candidate=$((20000 + RANDOM % 12000))
    mkdir "/tmp/calicogen-test-port-$candidate" 2>/dev/null || continue
    reservations+=("/tmp/calicogen-test-port-$candidate")
    # Read the socket table instead of connecting to someone else's server.
    { ss -Htan 2>/dev/null || netstat -an; } | grep -E "[:.]${candidate}[[:space:]]" >/dev/null && continue
    printf -v "$1" %d "$candidate"
    return
  done
  echo "cannot reserve a port in /tmp" >&2
  return 1
}
