//! Reads a small file of a fixed shape, such as a bundle spec or a Nomad spec, into a serde type.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

use crate::codes::input;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Node};
use crate::text::origin::Origin;
use crate::text::path::{Path, Step};
use crate::text::source::Source;
use crate::text::wording::did_you_mean;
use crate::text::yaml::{self, Reader, scalar};

/// A file's value, and where each part of it was written.
#[derive(Debug, Clone)]
pub struct Typed<T> {
    /// The value.
    pub value: T,
    /// For placing the faults that only the caller can find.
    pub origin: Origin,
}

/// Reads a file that holds one document.
///
/// The core's reader goes first, so the limits, encodings, merge keys and syntax messages are those of an inventory.
/// A `String` field gets the written text, so `1.10` stays `1.10`, and for a null the empty text, as in kubectl.
/// A `bool` field also takes `yes`, `no`, `on` and `off`.
pub fn read<T: DeserializeOwned>(name: &str, bytes: Vec<u8>) -> Result<Typed<T>, Vec<Diagnostic>> {
    let sources: Arc<[Source]> = Arc::new([Source::decode(name, bytes).map_err(|error| vec![*error])?]);
    let trees: Vec<_> = Reader::new(&sources[0], 0).collect::<Result<_, _>>().map_err(|error| vec![*error])?;
    let mut trees = trees.into_iter();
    let Some(tree) = trees.next() else {
        return Err(vec![Diagnostic::new(&input::INVALID_VALUE, "the file is empty").in_file(name)]);
    };
    let faults = tree.faults.into_iter().filter(|fault| !fault.only_for_kubectl);
    let mut faults: Vec<Diagnostic> = faults.map(|fault| fault.diagnostic).collect();
    faults.extend(trees.map(|extra| {
        let place = Origin::new(sources.clone(), extra.root).place(&Path::root());
        Diagnostic::new(&input::INVALID_VALUE, "a second document starts here, and this file takes one").at(place)
    }));
    if faults.is_empty() { from_origin(Origin::new(sources, tree.root)) } else { Err(faults) }
}

/// Reads data that came through a door. Its faults have a path and no line.
pub fn from_value<T: DeserializeOwned>(value: &serde_json::Value) -> Result<Typed<T>, Vec<Diagnostic>> {
    from_origin(Origin::new(Arc::default(), value.into()))
}

/// Reads a part of an input that is already a tree.
pub fn from_origin<T: DeserializeOwned>(origin: Origin) -> Result<Typed<T>, Vec<Diagnostic>> {
    // serde_yaml gives a `String` the word `null` as text, and takes a blank for an empty list or map. So the word
    // finds the nulls that are faults, and the blank gives the value. In a list a blank needs an anchor to stand on.
    let mut copy = LineByLine { null: "null", ..LineByLine::default() };
    copy.read::<T>(&origin)?;
    copy.null = "&blank";
    Ok(Typed { value: copy.read(&origin)?, origin })
}

/// A tree in flow style, with one key or item on each line. serde_yaml never sees the user's text, only this copy.
#[derive(Default)]
struct LineByLine {
    text: String,
    /// The path that each line belongs to.
    paths: Vec<Path>,
    /// How a null is written.
    null: &'static str,
    /// The fields that serde has said are booleans, by depth and last step. There `yes` is written `true`.
    booleans: FxHashSet<(usize, Option<Step>)>,
}

fn field_at(path: &Path) -> (usize, Option<Step>) {
    (path.steps().len(), path.steps().last().cloned())
}

impl LineByLine {
    fn read<T: DeserializeOwned>(&mut self, origin: &Origin) -> Result<T, Vec<Diagnostic>> {
        loop {
            self.text.clear();
            self.paths.clear();
            self.node(origin.node(), &Path::root());
            let error = match serde_yaml::from_str(&self.text) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let line = error.location().map_or(1, |location| location.line());
            let path = self.paths.get(line.saturating_sub(1)).cloned().unwrap_or_default();
            let complaint = error.to_string();
            if !(complaint.contains("expected a boolean") && self.booleans.insert(field_at(&path))) {
                return Err(vec![reword(&complaint, &path, origin)]);
            }
        }
    }

    fn node(&mut self, node: &Node, path: &Path) {
        match &node.data {
            Data::List(items) => {
                self.line("[", path);
                for (index, item) in items.iter().enumerate() {
                    self.node(item, &path.join(index));
                    self.text.push(',');
                }
                self.line("]", path);
            }
            Data::Map(entries) => {
                self.line("{", path);
                for entry in entries.iter() {
                    self.text.push_str(&yaml::quote(&entry.key));
                    self.text.push_str(": ");
                    self.node(&entry.value, &path.join(entry.key.as_str()));
                    self.text.push(',');
                }
                self.line("}", path);
            }
            Data::Plain(text) if scalar::resolve(text).is_some() => match node.as_bool() {
                Some(flag) if self.booleans.contains(&field_at(path)) => self.line(&flag.to_string(), path),
                _ => self.line(text, path),
            },
            Data::Plain(text) | Data::Text(text) => self.line(&yaml::quote(text), path),
            Data::Null => self.line(self.null, path),
            Data::Bool(_) | Data::Number(_) => self.line(yaml::write(&node.to_value()).trim_end(), path),
        }
    }

    fn line(&mut self, end: &str, path: &Path) {
        self.text.extend([end, "\n "]);
        self.paths.push(path.clone());
    }
}

/// Turns serde's complaint into a diagnostic in the words that the rest of calicogen uses.
fn reword(complaint: &str, path: &Path, origin: &Origin) -> Diagnostic {
    let complaint = complaint.rsplit_once(" at line ").map_or(complaint, |(before, _)| before);
    let names_path = |(before, _): &(&str, &str)| !before.contains([' ', '`']) || path.to_string().starts_with(before);
    let complaint = complaint.split_once(": ").filter(names_path).map_or(complaint, |(_, after)| after);
    let mut names = complaint.split('`').skip(1).step_by(2);

    if complaint.starts_with("unknown field") {
        let key = match path.steps().last() {
            Some(Step::Key(key)) => key.as_str(),
            _ => "",
        };
        let known: Vec<&str> = names.skip(1).collect();
        let help =
            did_you_mean(key, known.iter().copied()).unwrap_or_else(|| format!("the keys are {}", known.join(", ")));
        let message = format!("unknown key {}", crate::text::wording::quoted(key));
        return Diagnostic::new(&input::UNKNOWN_KEY, message).at(origin.key_place(path)).help(help);
    }
    let message = match names.next() {
        Some(key) if complaint.starts_with("missing field") => format!("the key `{key}` is missing"),
        _ => plain_words(complaint),
    };
    Diagnostic::new(&input::INVALID_VALUE, message).at(origin.place(path))
}

fn plain_words(complaint: &str) -> String {
    let Some((found, wanted)) = complaint.rsplit_once(", expected ") else { return complaint.to_owned() };
    let wanted = match wanted {
        "a sequence" => "a list",
        "a string" => "text",
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" | "u64" | "usize" => "a whole number that is not negative",
        "i32" | "i64" => "a whole number",
        "a boolean" => "true or false",
        _ if wanted.starts_with("struct ") => "a map",
        _ => wanted,
    };
    let prefixes = ["invalid type: ", "invalid value: ", "unknown variant "];
    let found = match prefixes.iter().find_map(|prefix| found.strip_prefix(prefix)).unwrap_or(found) {
        "sequence" => "a list",
        "map" => "a map",
        "unit value" => "nothing",
        found => found,
    };
    format!("expected {wanted}, found {found}")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(Debug, serde::Deserialize, PartialEq)]
    #[serde(deny_unknown_fields)]
    struct Host {
        version: String,
        slot: Option<u16>,
    }

    fn hosts(text: &str) -> Result<BTreeMap<String, Host>, String> {
        read("spec.yml", text.into()).map(|typed| typed.value).map_err(|faults| faults[0].to_string())
    }

    #[test]
    fn keeps_written_text_and_resolves_merges() {
        let hosts = hosts("\u{feff}a: &a {version: 1.10}\r\nb: {<<: *a, slot: 2}\r\n").unwrap();
        assert_eq!(hosts["b"], Host { version: "1.10".into(), slot: Some(2) });
    }

    #[test]
    fn yes_is_true_only_where_a_boolean_is_wanted() {
        let pairs = |text: &str| read::<Vec<(bool, String)>>("spec.yml", text.into()).map(|typed| typed.value);
        assert_eq!(pairs("[[yes, on], [Off, no]]").unwrap(), [(true, "on".into()), (false, "no".into())]);
        assert!(pairs("[['yes', on]]").unwrap_err()[0].message.starts_with("expected true or false"));
    }

    #[test]
    fn a_null_is_never_the_text_null() {
        assert_eq!(hosts("a: {version: , slot: ~}").unwrap()["a"], Host { version: String::new(), slot: None });
        assert_eq!(read::<Vec<String>>("spec.yml", "[null, 'null']".into()).unwrap().value, ["", "null"]);
        assert_eq!(hosts("a:\n").unwrap_err(), "spec.yml:1:1: a: expected a map, found nothing [invalid-value]");
    }

    #[test]
    fn faults_have_the_users_line() {
        assert_eq!(
            hosts("a:\n  version: x\n  slto: 1\n").unwrap_err(),
            "spec.yml:3:3: a.slto: unknown key `slto`; did you mean `slot`? [unknown-key]"
        );
        assert_eq!(
            hosts("a: {version: x}\nb:\n  version: x\n  slot: [1]\n").unwrap_err(),
            "spec.yml:4:3: b.slot: expected a whole number from 0 to 65535, found a list [invalid-value]"
        );
        assert_eq!(
            hosts("a: {version: x}\nb:\n  slot: 1\n").unwrap_err(),
            "spec.yml:2:1: b: the key `version` is missing [invalid-value]"
        );
    }
}
