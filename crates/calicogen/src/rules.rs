//! The one list of rules.

use calicogen_core::codes::{RESOURCE_SUBJECTS, input};
pub use calicogen_core::codes::{Rule, all};
use calicogen_core::wording::{did_you_mean, quoted};

/// The rules about inventories and manifests.
pub fn about_resources() -> impl Iterator<Item = &'static Rule> {
    RESOURCE_SUBJECTS.iter().flat_map(|subject| subject.rules).copied()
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
            let help = near.as_deref().unwrap_or("`calicogen explain` lists them");
            Err(format!("there is no rule {}; {help}", quoted(code)))
        }
    }
}
