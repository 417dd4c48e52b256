//! Secrets that are known by their text, and are hidden wherever that text appears.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::keys::{HIDDEN, may_be_secret};
use crate::text::diagnostic::Diagnostic;
use crate::text::path::Path;
use crate::text::wording::quoted;

/// What stands for a caller's sensitive value in a message. Puppet prints the same.
const REDACTED: &str = "[redacted]";
/// A shorter text, such as `1` or `on`, occurs in ordinary words, and hiding it there would only point at it.
const MIN_LENGTH: usize = 4;
/// All that a Secret may show. Any other field is its data, perhaps under a misspelt key.
pub(super) const PUBLIC_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

/// Texts to hide. They are kept longest first, so that one which contains another is hidden whole.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// The texts that a caller has marked as sensitive.
    pub fn new(texts: &[String]) -> Self {
        let mut texts: Vec<String> = texts.iter().filter(|text| !text.is_empty()).cloned().collect();
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        Self(texts)
    }

    /// The data of the Secrets among `objects`, both plain and in base64.
    pub fn of_objects<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let fields = objects.into_iter().filter(|object| may_be_secret(object)).filter_map(Value::as_object).flatten();
        let mut pending: Vec<&Value> =
            fields.filter(|(key, _)| !PUBLIC_FIELDS.contains(&key.as_str())).map(|(_, value)| value).collect();
        let mut texts = Vec::new();
        while let Some(value) = pending.pop() {
            match value {
                Value::Object(fields) => pending.extend(fields.values()),
                Value::Array(items) => pending.extend(items),
                Value::Null | Value::Bool(_) => {}
                _ => {
                    let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                    texts.extend(BASE64_STANDARD.decode(&written).ok().and_then(|bytes| String::from_utf8(bytes).ok()));
                    texts.extend([BASE64_STANDARD.encode(&written), written]);
                }
            }
        }
        texts.retain(|text| text.len() >= MIN_LENGTH);
        Self::new(&texts)
    }

    /// `text` without any exact occurrence of a secret. This suits names, values and what a server says.
    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }

    /// One of our own messages without the secrets. Those quote a value in backticks: whole, in part or corrected.
    pub fn redact(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for secret in &self.0 {
            message = message.replace(&quoted(secret), &format!("`{REDACTED}`"));
            if secret.len() >= MIN_LENGTH {
                message = message.replace(secret, REDACTED);
            }
        }
        let folded = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
        let secrets: Vec<String> = self.0.iter().map(|secret| folded(secret)).collect();
        let is_part = |part: &str| part.len() >= MIN_LENGTH && secrets.iter().any(|secret| secret.contains(part));
        let shown = |(position, part)| if position % 2 == 1 && is_part(&folded(part)) { REDACTED } else { part };
        message.split('`').enumerate().map(shown).collect::<Vec<_>>().join("`")
    }

    /// Applies [`Self::redact`] to each text of a diagnostic.
    pub fn redact_diagnostic(&self, diagnostic: &mut Diagnostic) {
        if self.is_empty() {
            return;
        }
        let optional = [&mut diagnostic.help, &mut diagnostic.path, &mut diagnostic.resource];
        for text in optional.into_iter().flatten().chain([&mut diagnostic.message]) {
            *text = self.redact(text);
        }
        for label in &mut diagnostic.labels {
            label.message = self.redact(&label.message);
            let path = label.place.path.to_string();
            if self.redact(&path) != path {
                label.place.path = Path::root().join(REDACTED);
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn occur_in(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.0.iter().any(|secret| text.contains(secret)),
            Value::Number(number) => self.0.contains(&number.to_string()),
            Value::Array(items) => items.iter().any(|item| self.occur_in(item)),
            Value::Object(fields) => fields.values().any(|field| self.occur_in(field)),
            _ => false,
        }
    }

    pub(super) fn hide_within(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.hide(text),
            Value::Number(number) if self.0.contains(&number.to_string()) => *value = HIDDEN.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_within(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_within(field)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redacts_a_secret_however_it_is_quoted() {
        let long = "correct horse ".repeat(9);
        let secrets = Secrets::new(&[long.clone(), "Hunter_2 x".to_owned()]);
        assert_eq!(secrets.redact(&format!("{} is too long", quoted(&long))), "`[redacted]` is too long");
        assert_eq!(secrets.redact("write `hunter-2-x` under `name`"), "write `[redacted]` under `name`");
        assert_eq!(secrets.redact("Tier/Hunter_2 x"), "Tier/[redacted]");
    }
}
