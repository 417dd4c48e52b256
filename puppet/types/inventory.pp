# @summary An inventory or a manifest, as a hash or as YAML text, or a list of them that merges in order.
#
# Only the outer shape is typed here. calicogen checks the keys, and says more than a type mismatch would.
type Calicogen::Inventory = Variant[
  Calicogen::Document,
  Array[Calicogen::Document],
  Sensitive[Array[Calicogen::Document]],
]
