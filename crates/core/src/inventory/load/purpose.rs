//! What the inputs are read for.

/// Decides what becomes of the files that another tool deploys: chart values, templates and patches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    /// The objects will be rendered or applied. What Helm deploys is left to Helm, and an object of ours that is not
    /// finished is an error.
    #[default]
    Write,
    /// They are only checked. Chart values count, and in a folder what is not finished is passed over.
    Check,
    /// They become an inventory. Chart values and a manifest install count, and must be finished.
    Import,
}
