//! The label and the annotations that record what an inventory owns.

/// The label that holds the name of the inventory which applied an object.
pub const INVENTORY_LABEL: &str = "calicogen/inventory";
/// On Calico's kinds: the fields that the inventory sets to something other than their default.
pub(crate) const FIELDS_ANNOTATION: &str = "calicogen/fields";
/// On other kinds: the object was there first, and the inventory describes only a part of it.
pub(crate) const SHARED_ANNOTATION: &str = "calicogen/shared";
