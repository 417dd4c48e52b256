//! The labels and annotations that record who owns an object.

/// The label that holds the name of the inventory which applied an object.
pub const INVENTORY_LABEL: &str = "calicogen/inventory";
/// On Calico's kinds: the fields that the inventory sets to something other than their default.
pub(crate) const FIELDS_ANNOTATION: &str = "calicogen/fields";
/// On other kinds: the object was there first, and the inventory describes only a part of it.
pub(crate) const SHARED_ANNOTATION: &str = "calicogen/shared";
/// The label by which Helm and the operator mark their objects.
pub(crate) const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
