# @summary One inventory or manifest, as a hash or as YAML text.
type Calicogen::Document = Variant[Hash, String, Sensitive[Hash], Sensitive[String]]
