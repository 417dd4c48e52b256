//! The one list of rules.

use std::sync::LazyLock;

pub use calicogen_core::check::Rule;
use calicogen_core::rules::input;
use calicogen_core::wording::{did_you_mean, quoted};

/// The rules about inventories and manifests, in the order that those of one layer run in.
pub fn about_resources() -> impl Iterator<Item = &'static Rule> {
    calicogen_core::rules::all().chain(calicogen_policy::RULES).copied()
}

/// Every rule, also those about other files.
pub fn all() -> &'static [&'static Rule] {
    static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        let mut rules: Vec<&Rule> = Vec::new();
        rules.extend(about_resources());
        rules.extend(calicogen_core::rules::bundle::RULES);
        rules.extend(calicogen_nomad::rules::RULES);
        rules.extend(calicogen_core::rules::cluster::RULES);
        rules.push(&crate::protocol::UNKNOWN_REQUEST_FIELD);
        rules
    });
    &ALL
}

/// The rule that has this code.
pub fn find(code: &str) -> Option<&'static Rule> {
    all().iter().copied().find(|rule| rule.code == code)
}

/// Checks that a code may be given to `--ignore`, or says why not.
pub fn ignorable(code: &str) -> Result<String, String> {
    match find(code) {
        Some(rule) if input::is_adjustable(rule.code) => Ok(code.to_owned()),
        Some(_) => Err(format!("`{code}` cannot be ignored: it means that a part of the input was not read")),
        None => {
            let near = did_you_mean(code, all().iter().map(|rule| rule.code));
            Err(format!(
                "there is no rule {}; {}",
                quoted(code),
                near.as_deref().unwrap_or("`calicogen explain` lists them")
            ))
        }
    }
}
