//! Maps, lists and texts, read strictly. Each function gives `None` once it has noted a fault.

use calicogen_core::Field;
use calicogen_core::wording::{did_you_mean, listed, quoted, shown, type_of};
use serde_json::Value;

use crate::read::reader::Reader;

impl Reader {
    /// Checks that a field is absent, or a map with none but the `known` keys.
    pub(super) fn map(&mut self, field: &Field<'_>, known: &[&str]) -> Option<()> {
        if field.is_present() && field.as_map().is_none() {
            return self.expected(field, "a map");
        }
        let mut checked = Some(());
        for (key, value) in field.entries().filter(|(key, _)| !known.contains(key)) {
            let fields = || format!("the fields here are {}", listed(known.iter().map(|key| quoted(key)), "and"));
            let fix = did_you_mean(key, known.iter().copied()).unwrap_or_else(fields);
            checked = self.refuse(&value, format!("unknown field {}", quoted(key)), Some(fix));
        }
        checked
    }

    /// The one field of a map that must have exactly one of `choices`.
    pub(super) fn only_key<'a>(&mut self, map: &Field<'a>, choices: &[&str]) -> Option<Field<'a>> {
        self.map(map, choices)?;
        let mut fields = map.entries().map(|(_, field)| field);
        match (fields.next(), fields.next()) {
            (Some(field), None) => Some(field),
            _ => self.refuse(map, format!("expected exactly one of {}", choices.join(", ")), None),
        }
    }

    pub(super) fn list<'a>(&mut self, field: &Field<'a>) -> Option<Vec<Field<'a>>> {
        match field.value() {
            None | Some(Value::Array(_)) => Some(field.items().collect()),
            Some(_) => self.expected(field, "a list"),
        }
    }

    /// Reads every item, also after one has failed, so that all faults show in one run.
    pub(super) fn each<'a, T>(
        &mut self,
        list: &Field<'a>,
        mut read: impl FnMut(&mut Self, &Field<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items: Vec<_> = self.list(list)?.iter().map(|item| read(self, item)).collect();
        items.into_iter().collect()
    }

    pub(super) fn one_of<'a>(&mut self, field: &Field<'a>, choices: &[&str]) -> Option<&'a str> {
        field.as_str().filter(|text| choices.contains(text)).or_else(|| self.expected(field, &listed(choices, "or")))
    }

    pub(super) fn text<'a>(&mut self, field: &Field<'a>) -> Option<&'a str> {
        match field.value() {
            Some(value @ (Value::Bool(_) | Value::Number(_))) => {
                let message = format!("expected text, found {}", type_of(value));
                self.refuse(field, message, Some("put the value in quotes".into()))
            }
            _ => field.as_str().or_else(|| self.expected(field, "text")),
        }
    }

    pub(super) fn expected<T>(&mut self, field: &Field<'_>, wanted: &str) -> Option<T> {
        let found = field.value().map_or_else(|| "nothing".to_owned(), shown);
        self.refuse(field, format!("expected {wanted}, found {found}"), None)
    }
}
