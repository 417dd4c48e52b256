# @summary Adds to an inventory from any profile, or from another node.
#
# The fragments of one `target` are merged over its own `inventory`, and all is checked and applied as one. Hashes merge
# deeply, and a later list replaces an earlier one. Only the target changes the cluster, so give relationships to that.
#
# @param inventory
#   What to add. It can hold something Deferred only if the target is not that of `calicogen::install`.
# @param order
#   The fragment with the higher number is merged later, and so wins. Those of one order merge by title.
# @param target
#   The title of a `calicogen_inventory`, or the `inventory_name` of `calicogen::install`.
#
# @example
#   calicogen::fragment { 'monitoring':
#     inventory => { 'global_network_sets' => { 'scrapers' => { 'nets' => ['192.0.2.0/28'] } } },
#   }
define calicogen::fragment (
  Calicogen::Inventory $inventory,
  Variant[Integer[0], String[1]] $order = 50,
  String[1] $target = 'calico',
) {
  calicogen::with_fragments($target)
}
