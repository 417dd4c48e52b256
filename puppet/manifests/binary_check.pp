# @summary Fails on a node that has no calicogen binary, so that the resources after it change nothing.
#
# @api private
define calicogen::binary_check {
  unless $calicogen::has_binary {
    exec { "calicogen binary for ${title}":
      provider    => shell,
      # The resource types search the agent's own PATH, so a site's default for Exec must not replace it here.
      path        => undef,
      command     => 'echo "$ADVICE"; exit 1',
      unless      => 'command -v "$CALICOGEN_BIN" || command -v calicogen || exit 1',
      environment => ["ADVICE=${calicogen::advice}"],
    }
  }
}
