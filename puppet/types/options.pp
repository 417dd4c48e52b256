# @summary The options of the module's functions.
#
# * `release`: the Calico release to check against, in place of the inventory's `version`.
# * `ignore`: codes of the rules to switch off.
# * `binary`: a calicogen binary to run, in place of the module's own.
type Calicogen::Options = Struct[{
    Optional['release'] => Optional[Calicogen::Version],
    Optional['ignore']  => Array[String[1]],
    Optional['binary']  => Optional[Calicogen::Path],
}]
