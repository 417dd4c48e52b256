//! The sections of an inventory.

use crate::calico::SectionKey;
use crate::calico::kind::Kind;

/// A top-level key that renders one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Section {
    /// The key.
    pub key: &'static str,
    /// What it renders. A policy with `staged: true` renders as this kind's twin.
    pub kind: Kind,
}

/// Every section, in rendering order.
pub const SECTIONS: &[Section] = &{
    let mut sections = [Section { key: "", kind: Kind::Installation }; Kind::WITH_SECTION.len()];
    let mut index = 0;
    while index < sections.len() {
        let kind = Kind::WITH_SECTION[index];
        if let SectionKey::Single(key) | SectionKey::Named(key) = kind.row().section {
            sections[index] = Section { key, kind };
        }
        index += 1;
    }
    sections
};

impl Section {
    /// The section that has this key.
    pub(crate) fn with_key(key: &str) -> Option<&'static Self> {
        SECTIONS.iter().find(|section| section.key == key)
    }

    /// Whether some section has this key.
    pub fn is_key(key: &str) -> bool {
        Self::with_key(key).is_some()
    }

    /// The section that renders a kind, enforced or staged.
    pub fn of(kind: Kind) -> Option<&'static Self> {
        SECTIONS.iter().find(|section| section.kind == kind || section.kind.twin() == Some(kind))
    }
}
