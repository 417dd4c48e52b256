//! Finds what a template engine should have replaced in a value.

use std::ops::Range;

/// What to say where the engine is not known.
pub(crate) const UNFILLED: &str = "this is a template that has not been filled in";

/// A placeholder and what to say about it.
pub(crate) struct Placeholder {
    pub(crate) range: Range<usize>,
    pub(crate) is_kapitan: bool,
    pub(crate) message: &'static str,
    pub(crate) help: &'static str,
}

/// The opening and closing marks, whether they are Kapitan's, the message and the help.
const FORMS: [(&str, &str, bool, &str, &str); 5] = [
    (
        "${",
        "}",
        true,
        "this Kapitan reference has not been resolved",
        "pipe the resolved inventory in: `kapitan inventory -t TARGET | calicogen render -`; `\\${` is a literal `${`",
    ),
    (
        "?{",
        "}",
        true,
        "this Kapitan secret reference has not been revealed",
        "pipe the inventory through `kapitan refs --reveal -f -` first",
    ),
    ("{{", "}}", false, UNFILLED, "let Ansible or Helm fill it in first"),
    ("<%", "%>", false, UNFILLED, "let Puppet fill it in first"),
    ("%{", "}", false, "this Hiera lookup has not been filled in", "pass the inventory through Puppet's `lookup`"),
];

pub(crate) fn find(text: &str) -> Option<Placeholder> {
    FORMS.into_iter().find_map(|(open, close, is_kapitan, message, help)| {
        let start = text.match_indices(open).map(|(at, _)| at).find(|&at| !text[..at].ends_with('\\'))?;
        let range = start..start + text[start..].find(close)? + close.len();
        let is_reference = open != "?{" || text[range.clone()].contains(':');
        is_reference.then_some(Placeholder { range, is_kapitan, message, help })
    })
}

/// Whether a text waits for any tool or person to fill it in: also `$NAME`, `$(NAME)` and `<name>`.
pub(crate) fn is_unfilled(text: &str) -> bool {
    let names_variable = |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '(');
    text.contains(['$', '{', '<'])
        && (find(text).is_some()
            || text.split('$').skip(1).any(names_variable)
            || (text.starts_with('<') && text.contains('>')))
}

/// Escapes `${` in our emitter's YAML, which only ever has it between double quotes.
pub(crate) fn escape(yaml: &str) -> String {
    yaml.replace("${", "\\\\${")
}

pub(crate) fn unescape(text: &str) -> String {
    text.replace("\\${", "${")
}
