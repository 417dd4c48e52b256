//! Shorthands for the examples of rules.

/// An example for a rule: a manifest of a kind and name, with these lines as its `spec`.
macro_rules! manifest {
    ($kind:literal, $name:literal $(, $line:expr)+) => {
        concat!(
            "apiVersion: projectcalico.org/v3\nkind: ", $kind, "\nmetadata:\n  name: ", $name, "\nspec:\n"
            $(, "  ", $line, "\n")+
        )
    };
}

/// An example for a rule: a NetworkPolicy with these lines as its one ingress rule.
macro_rules! ingress {
    ($first:literal $(, $line:literal)*) => {
        manifest!("NetworkPolicy", "api", "selector: app == 'api'", "ingress:", concat!("  - ", $first) $(, concat!("    ", $line))*)
    };
}

pub(super) use {ingress, manifest};
