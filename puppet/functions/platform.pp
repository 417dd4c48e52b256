# @summary Names the node's platform as Calico's downloads and this module's `files/` do.
#
# @return Such as `linux-amd64` or `linux-arm64`.
function calicogen::platform() >> String {
  $processor = $facts.get('os.hardware', $facts.get('os.architecture', 'amd64'))
  $architecture = $processor ? {
    'x86_64'  => 'amd64',
    'aarch64' => 'arm64',
    default   => $processor,
  }
  "${facts.get('kernel', 'linux').downcase}-${architecture}"
}
