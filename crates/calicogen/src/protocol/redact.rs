//! Keeps a door's sensitive values out of messages.

use crate::Diagnostic;
use crate::wording::quoted;

const REDACTED: &str = "[redacted]";

/// A quotation this long that is a part of a secret gives that part away.
const TELLING_LENGTH: usize = 4;

pub(super) fn diagnostic(diagnostic: &mut Diagnostic, secrets: &[String]) {
    if secrets.is_empty() {
        return;
    }
    let optional = [&mut diagnostic.help, &mut diagnostic.path, &mut diagnostic.resource];
    for field in optional.into_iter().flatten().chain([&mut diagnostic.message]) {
        *field = text(field, secrets);
    }
    for label in &mut diagnostic.labels {
        label.message = text(&label.message, secrets);
        let path = label.place.path.to_string();
        if text(&path, secrets) != path {
            label.place.path = calicogen_core::Path::root().join(REDACTED);
        }
    }
}

/// Messages quote values whole, cut short, in part, or corrected, and always in backticks.
pub(super) fn text(message: &str, secrets: &[String]) -> String {
    let mut message = message.to_owned();
    for secret in secrets {
        message = message.replace(&quoted(secret), &format!("`{REDACTED}`"));
        // A very short secret is found inside ordinary words, which would only point at it.
        if secret.len() >= TELLING_LENGTH {
            message = message.replace(secret, REDACTED);
        }
    }
    let folded = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let secrets: Vec<String> = secrets.iter().map(|secret| folded(secret)).collect();
    let tells = |part: &str| part.len() >= TELLING_LENGTH && secrets.iter().any(|secret| secret.contains(part));
    let shown = |(position, part)| if position % 2 == 1 && tells(&folded(part)) { REDACTED } else { part };
    message.split('`').enumerate().map(shown).collect::<Vec<_>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_a_secret_however_it_is_quoted() {
        let long = "correct horse ".repeat(9);
        let secrets = [long.clone(), "Hunter_2 x".to_owned()];
        assert_eq!(text(&format!("{} is too long", quoted(&long)), &secrets), "`[redacted]` is too long");
        assert_eq!(text("write `hunter-2-x` under `name`", &secrets), "write `[redacted]` under `name`");
        assert_eq!(text("Tier/Hunter_2 x", &secrets), "Tier/[redacted]");
    }
}
