//! Finds values that another tool should have decrypted.

use serde_json::Value;

use crate::codes::input::ENCRYPTED_VALUE;
use crate::text::diagnostic::Diagnostic;
use crate::text::origin::Origin;
use crate::text::path::{Path, Step};

/// The tool that encrypted a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cipher {
    Eyaml,
    Sops,
    AnsibleVault,
}

impl Cipher {
    /// A text of several lines is a file, which may speak of ciphertext: only its start counts.
    pub(crate) fn of(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.starts_with("$ANSIBLE_VAULT;") {
            return Some(Self::AnsibleVault);
        }
        let (before, inside) =
            text.split_once("ENC[").filter(|(before, _)| before.is_empty() || !text.contains('\n'))?;
        let inside = inside.split_once(']').map_or(inside, |(inside, _)| inside);
        if inside.starts_with("AES256_GCM,data:") {
            return Some(Self::Sops);
        }
        // eyaml writes `ENC[METHOD,BASE64]`, and reads it without the method too.
        let is_encoded = |c: char| c.is_ascii_alphanumeric() || c.is_whitespace() || "+/=,_-.".contains(c);
        let is_word = !before.ends_with(char::is_alphanumeric) || inside.contains(',');
        (is_word && !inside.is_empty() && inside.chars().all(is_encoded)).then_some(Self::Eyaml)
    }

    pub(crate) fn message(self) -> &'static str {
        match self {
            Self::Eyaml => "this value is still encrypted with eyaml",
            Self::Sops => "this value is still encrypted with sops",
            Self::AnsibleVault => "this value is still encrypted with Ansible Vault",
        }
    }

    pub(crate) fn help(self) -> &'static str {
        match self {
            Self::Eyaml => "look it up through Hiera's `eyaml_lookup_key`, or pipe in what `eyaml decrypt -f` prints",
            Self::Sops => "pipe in what `sops decrypt` prints",
            Self::AnsibleVault => "pass it through the Ansible collection, or pipe in what `ansible-vault view` prints",
        }
    }
}

/// The ciphertext in a file that is no inventory, such as a spec.
pub fn diagnostics(origin: &Origin) -> Vec<Diagnostic> {
    let diagnostic = |(path, cipher): (Path, Cipher)| {
        Diagnostic::new(&ENCRYPTED_VALUE, cipher.message()).at(origin.place(&path)).help(cipher.help())
    };
    find(&origin.node().to_value()).into_iter().map(diagnostic).collect()
}

/// Each encrypted value, with its path.
pub(crate) fn find(value: &Value) -> Vec<(Path, Cipher)> {
    let mut found = Vec::new();
    let mut add = |step: &dyn Fn() -> Step, inner: &Value| {
        found.extend(
            find(inner).into_iter().map(|(path, cipher)| (Path::root().join(step()).concat(path.steps()), cipher)),
        );
    };
    match value {
        // Every form has one of these bytes, and few other values do.
        Value::String(text) if text.bytes().any(|byte| matches!(byte, b'[' | b'$')) => {
            found.extend(Cipher::of(text).map(|cipher| (Path::root(), cipher)));
        }
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| add(&|| index.into(), item)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| add(&|| key.as_str().into(), field)),
        _ => {}
    }
    found
}
