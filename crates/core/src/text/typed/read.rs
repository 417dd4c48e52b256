//! Gives a type its tree, from a file or from a door.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::codes::input;
use crate::text::diagnostic::Diagnostic;
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::source::Source;
use crate::text::yaml::Reader;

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
/// The limits, encodings, merge keys and syntax messages are those of an inventory.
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
    let value = T::deserialize(origin.node()).map_err(|error| vec![error.into_diagnostic(&origin)])?;
    Ok(Typed { value, origin })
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
    fn a_value_without_a_type_is_read_as_all_versions_of_yaml_agree() {
        let value =
            read::<serde_json::Value>("spec.yml", "[on, True, 010, 1_0, 0x10, -1, 1.5, ~]".into()).unwrap().value;
        assert_eq!(value, serde_json::json!(["on", true, "010", "1_0", 16, -1, 1.5, null]));
        assert!(hosts("a: {version: x, slot: 65536}").unwrap_err().contains("to 65535, found the number `65536`"));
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
