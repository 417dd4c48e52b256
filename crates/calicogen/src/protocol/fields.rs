//! Reads the fields of a request into an operation's struct, and learns from that struct which fields there are.
//!
//! serde's `flatten` can do neither: it hides the names of the inner fields, and buffers their values in a form that
//! has no raw JSON. So a struct's field whose name starts with `..` is read from the same map as the struct itself.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::ops::common::fields::cause;

const GROUP_PREFIX: &str = "..";

/// The fields of a request that are not null, each still as text.
pub(super) type Fields<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Debug, thiserror::Error)]
pub(super) enum FieldError {
    #[error("the request has no `{0}`")]
    Missing(String),
    #[error("the request's `{0}` is unusable: {cause}", cause = cause(.1))]
    Unusable(String, serde_json::Error),
    #[error("{0}")]
    Other(String),
}

impl de::Error for FieldError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn missing_field(name: &'static str) -> Self {
        Self::Missing(name.to_owned())
    }
}

/// Reads a `T` from those of `fields` that it has.
pub(super) fn read<T: DeserializeOwned>(fields: &Fields<'_>) -> Result<T, FieldError> {
    T::deserialize(Reader { fields, declared: &RefCell::default() })
}

/// The names of the fields of `T` and of its groups.
pub(super) fn of<T: DeserializeOwned>() -> Vec<&'static str> {
    let declared = RefCell::default();
    // This fails if `T` has a required field, but only after all the groups have been visited.
    let _ = T::deserialize(Reader { fields: &Fields::new(), declared: &declared });
    declared.into_inner()
}

#[derive(Clone, Copy)]
struct Reader<'r, 'de> {
    fields: &'r Fields<'de>,
    declared: &'r RefCell<Vec<&'static str>>,
}

impl<'de> Deserializer<'de> for Reader<'_, 'de> {
    type Error = FieldError;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        self.declared.borrow_mut().extend(names.iter().filter(|name| !name.starts_with(GROUP_PREFIX)));
        visitor.visit_map(Entries { reader: self, names: names.iter(), current: "" })
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, FieldError> {
        Err(de::Error::custom("a request, and each group in it, must be a struct"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// The groups of one struct, and those of its fields that the request has.
struct Entries<'r, 'de> {
    reader: Reader<'r, 'de>,
    names: std::slice::Iter<'static, &'static str>,
    current: &'static str,
}

impl<'de> MapAccess<'de> for Entries<'_, 'de> {
    type Error = FieldError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, FieldError> {
        let is_there = |name: &&&str| name.starts_with(GROUP_PREFIX) || self.reader.fields.contains_key(**name);
        let Some(name) = self.names.find(is_there) else { return Ok(None) };
        self.current = name;
        seed.deserialize(self.current.into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, FieldError> {
        match self.reader.fields.get(self.current).filter(|_| !self.current.starts_with(GROUP_PREFIX)) {
            Some(json) => seed.deserialize(*json).map_err(|error| FieldError::Unusable(self.current.to_owned(), error)),
            None => seed.deserialize(self.reader),
        }
    }
}
