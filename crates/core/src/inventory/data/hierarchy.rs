//! Reads a hiera.yaml of version 5, and names the files of one node.

use std::borrow::Cow;
use std::ops::Range;

use super::facts::Facts;
use super::files::{File, Files, part_of};
use crate::codes::{data, input};
use crate::inventory::load::{Category, PassedOver};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::source::Dialect;
use crate::text::wording::{known_keys_help, quoted};

const TOP_KEYS: [&str; 5] = ["version", "defaults", "hierarchy", "plan_hierarchy", "default_hierarchy"];
const BACKEND_KEYS: [&str; 4] = ["data_hash", "lookup_key", "data_dig", "hiera3_backend"];
const LOCATION_KEYS: [&str; 7] = ["path", "paths", "glob", "globs", "mapped_paths", "uri", "uris"];
/// The backends that read a YAML or JSON file as it is, but for its ciphertext.
const FILE_BACKENDS: [&str; 3] = ["yaml_data", "json_data", "eyaml_lookup_key"];

/// Where one node's data is.
#[derive(Debug, Default)]
pub struct Hierarchy {
    /// The locations of each level, the highest first.
    pub levels: Vec<Vec<Location>>,
    /// The levels that only their own backend can read.
    pub(super) unread: Vec<PassedOver>,
}

/// A file that need not exist, or a pattern for files.
#[derive(Debug)]
pub struct Location {
    /// From the folder of hiera.yaml, unless it is absolute.
    pub datadir: String,
    /// From `datadir`.
    pub path: String,
    /// Whether `path` is a pattern.
    pub is_glob: bool,
}

impl Hierarchy {
    /// The hierarchy in `file` for the node that has these `facts`.
    pub fn read(file: File, facts: &Facts) -> Result<Self, Vec<Diagnostic>> {
        let mut reader = Reader { files: Files::new(Dialect::Psych), facts, hierarchy: Self::default() };
        let name = file.name.clone();
        let root = reader.files.read(file).map_err(|error| vec![*error])?;
        reader.top(&root);
        let errors = reader.files.diagnostics.into_iter().filter(Diagnostic::is_error);
        let errors: Vec<Diagnostic> = errors.map(|error| error.in_file(&name)).collect();
        if errors.is_empty() { Ok(reader.hierarchy) } else { Err(errors) }
    }
}

struct Reader<'a> {
    files: Files,
    facts: &'a Facts,
    hierarchy: Hierarchy,
}

impl Reader<'_> {
    fn top(&mut self, root: &Node) {
        if root.get("version").and_then(Node::as_u64) != Some(5) {
            let span = root.get("version").map_or(root.span, |version| version.span);
            self.files.refuse(span, "this is no hiera.yaml of version 5, which has `version: 5`");
            return;
        }
        self.known_keys(root, &TOP_KEYS);
        let defaults = root.get("defaults");
        if let Some(defaults) = defaults {
            self.known_keys(defaults, &[&BACKEND_KEYS[..3], &["datadir", "options"]].concat());
        }
        let Some(levels) = root.get("hierarchy") else {
            let datadir = self.datadir(defaults.and_then(|defaults| defaults.get("datadir")));
            return self.hierarchy.levels.push(vec![Location { datadir, path: "common.yaml".into(), is_glob: false }]);
        };
        if levels.as_list().is_none() {
            self.files
                .refuse(levels.span, format!("`hierarchy` takes a list of levels, and this is {}", levels.describe()));
        }
        let mut names = Vec::new();
        for level in levels.items() {
            let keys = [&BACKEND_KEYS[..], &LOCATION_KEYS, &["name", "datadir", "options"]].concat();
            if !self.known_keys(level, &keys) {
                continue;
            }
            match level.get("name").and_then(Node::as_str) {
                Some(name) if names.contains(&name) => {
                    self.files.refuse(level.span, format!("two levels have the name {}", quoted(name)));
                }
                Some(name) => {
                    names.push(name);
                    self.level(name, level, defaults);
                }
                None => drop(self.files.refuse(level.span, "this level has no `name`")),
            }
        }
    }

    /// Whether `node` is a map of only these keys. If not, that is reported.
    fn known_keys(&mut self, node: &Node, keys: &[&str]) -> bool {
        let earlier = self.files.diagnostics.len();
        if node.as_map().is_none() {
            self.files.refuse(node.span, format!("expected a map, and this is {}", node.describe()));
        }
        for entry in node.pairs().iter().filter(|entry| !keys.contains(&entry.key.as_str())) {
            let help = known_keys_help(&entry.key, keys);
            let message = format!("Puppet refuses the key {} here", quoted(&entry.key));
            self.files.report(&input::INVALID_VALUE, entry.key_span, message).help = Some(help);
        }
        self.files.diagnostics.len() == earlier
    }

    /// The one pair of a map that has one of `keys`.
    fn one_of<'n>(&mut self, node: &'n Node, keys: &[&str]) -> Option<&'n Entry> {
        let mut found = node.as_map()?.iter().filter(|entry| keys.contains(&entry.key.as_str()));
        let first = found.next()?;
        if let Some(second) = found.next() {
            self.files.refuse(second.key_span, format!("`{}` and `{}` exclude each other", first.key, second.key));
        }
        Some(first)
    }

    fn level(&mut self, name: &str, level: &Node, defaults: Option<&Node>) {
        let backend = self.one_of(level, &BACKEND_KEYS).or_else(|| self.one_of(defaults?, &BACKEND_KEYS));
        let backend = backend.map(|entry| entry.value.as_str().unwrap_or_default());
        let Some(backend) = backend.or(defaults.is_none().then_some(FILE_BACKENDS[0])) else {
            let message = "this level has no backend such as `data_hash: yaml_data`, and `defaults` has none";
            self.files.refuse(level.span, message);
            return;
        };
        if !FILE_BACKENDS.contains(&backend) {
            let reason =
                format!("only Puppet can read the level {}, whose backend is {}", quoted(name), quoted(backend));
            return self.hierarchy.unread.push(PassedOver::at(self.files.place(level.span), Category::Unread, reason));
        }
        let Some(Entry { key, value, .. }) = self.one_of(level, &LOCATION_KEYS).filter(|at| !at.key.starts_with("uri"))
        else {
            self.files.refuse(level.span, "this level has no `path`, `paths`, `glob`, `globs` or `mapped_paths`");
            return;
        };
        let datadir = self.datadir(level.get("datadir").or_else(|| defaults?.get("datadir")));
        let paths = match (key.as_str(), value.as_list()) {
            ("path" | "glob", _) => vec![self.text(value, None)],
            ("paths" | "globs", Some(items)) => items.iter().map(|item| self.text(item, None)).collect(),
            ("mapped_paths", Some([fact, variable, template])) => self.mapped(fact, variable, template),
            _ => {
                let wanted = if key == "mapped_paths" { "a fact, a variable and a path" } else { "texts" };
                self.files.refuse(value.span, format!("`{key}` takes a list of {wanted}"));
                return;
            }
        };
        let location = |path| Location { datadir: datadir.clone(), path, is_glob: key.starts_with("glob") };
        self.hierarchy.levels.push(paths.into_iter().map(location).collect());
    }

    fn datadir(&mut self, written: Option<&Node>) -> String {
        written.map_or_else(|| "data".to_owned(), |written| self.text(written, None))
    }

    fn mapped(&mut self, fact: &Node, variable: &Node, template: &Node) -> Vec<String> {
        let (facts, name) = (self.facts, fact.as_str().unwrap_or_default());
        let Some(values) = facts.variable(&segments(name)) else {
            missing_fact(&mut self.files, name, fact.span);
            return Vec::new();
        };
        let values = values.one_or_many().iter();
        let values = values.filter(|value| !value.is_null() && value.as_str() != Some(""));
        values.map(|value| self.text(template, Some((variable.as_str().unwrap_or_default(), value)))).collect()
    }

    /// A text with its facts filled in. `local` is one more variable.
    fn text(&mut self, node: &Node, local: Option<(&str, &Node)>) -> String {
        let Some(text) = node.as_str() else {
            self.files.refuse(node.span, format!("expected text, and this is {}", node.describe()));
            return String::new();
        };
        let (mut filled, mut done) = (String::new(), 0);
        for (range, name) in references(text) {
            filled.push_str(&text[std::mem::replace(&mut done, range.end)..range.start]);
            let segments = segments(name);
            let value = match local {
                Some((variable, value)) if segments.first() == Some(&variable) => {
                    segments[1..].iter().try_fold(value, |node, segment| part_of(node, segment))
                }
                _ => self.facts.variable(&segments),
            };
            match value.map(as_text) {
                Some(Some(value)) => filled.push_str(&value),
                Some(None) => {
                    drop(self.files.refuse(node.span, format!("the fact {} is no single value", quoted(name))))
                }
                None if name.is_empty() => {}
                None if name.contains('(') => {
                    self.files.refuse(node.span, "hiera.yaml may name variables, and no function");
                }
                None => missing_fact(&mut self.files, name, node.span),
            }
        }
        filled + &text[done..]
    }
}

/// The place of each `%{...}` in a text, and what stands inside it.
pub(super) fn references(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find("%{")?;
        from = start + text[start..].find('}')? + 1;
        let inside = text[start + 2..from - 1].trim();
        Some((start..from, if inside.trim_matches(['"', '\'', ':']).is_empty() { "" } else { inside }))
    })
}

/// The parts of a dotted key. A part in quotes may hold dots.
pub(super) fn segments(mut key: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    while !key.is_empty() {
        let in_quotes = ['"', '\''].into_iter().find_map(|quote| key.strip_prefix(quote)?.split_once(quote));
        let (segment, rest) = in_quotes.or_else(|| key.split_once('.')).unwrap_or((key, ""));
        segments.push(segment);
        key = rest.trim_start_matches('.');
    }
    segments
}

/// A value as Hiera puts it into a text, unless it is a list or a map.
pub(super) fn as_text(node: &Node) -> Option<Cow<'_, str>> {
    if matches!(node.data, Data::Null) { Some("".into()) } else { node.scalar_text() }
}

/// Reports a fact where it is first missed. A hierarchy may name it on every line.
pub(super) fn missing_fact(files: &mut Files, name: &str, span: Span) {
    let name = name.trim_start_matches("::").trim_start_matches("facts.");
    let help = format!("add `--fact {name}=VALUE`, or `--fact {name}=` for a node that has none");
    let message = format!("the fact {} was not given", quoted(name));
    if files.diagnostics.iter().all(|earlier| earlier.message != message) {
        files.report(&data::MISSING_FACT, span, message).help = Some(help);
    }
}
