# @summary Looks up a host that a list names.
#
# @api private
#
# @param hosts The `hosts` of `calicogen::nomad`.
# @param member The host's name.
# @return Its settings.
function calicogen::nomad::member(Hash[String, Hash] $hosts, String $member) >> Hash {
  $hosts[$member].lest || {
    fail("calicogen::nomad does not ask PuppetDB for '${member}': give its address in the parameter 'hosts'")
  }
}
