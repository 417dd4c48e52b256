//! Lets serde read a type from a [`Node`] tree.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Expected, Unexpected, Visitor};
use serde_json::Number;

use super::error::Error;
use crate::text::node::{Data, Entry, Node};
use crate::text::scalar;

/// The number that a node holds. `010` and `1_000` are text here, because YAML's versions disagree on them.
fn number(node: &Node) -> Option<Number> {
    match &node.data {
        Data::Number(number) => Some(number.clone()),
        Data::Plain(text) => match text.trim_start_matches(['+', '-']).as_bytes() {
            [b'0', b'0'..=b'9', ..] => None,
            _ => scalar::number(text).filter(|_| !text.contains('_')),
        },
        _ => None,
    }
}

/// The error for a node that is not what the field takes.
fn mismatch(node: &Node, wanted: &dyn Expected) -> Error {
    let found = match (&node.data, number(node), node.scalar_text()) {
        (_, Some(number), _) => format!("the number `{number}`"),
        (Data::Bool(flag), ..) => format!("`{flag}`"),
        (Data::Plain(text), ..) if scalar::boolean(text).is_some() => format!("`{text}`"),
        (.., Some(text)) => format!("the text {}", crate::text::wording::quoted(&text)),
        (Data::Null, ..) => "nothing".to_owned(),
        _ => node.describe().to_owned(),
    };
    Error::invalid_type(Unexpected::Other(&found), wanted)
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $widest:ident $wanted:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let number = number(self).and_then(|number| number.$widest()?.try_into().ok());
            visitor.$visit(number.ok_or_else(|| mismatch(self, &$wanted))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &Node {
    type Error = Error;

    /// Without a type to go by, only `true` and `false` are booleans, so that an option set to `on` stays `on`.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(number) = number(self) {
            return match (number.as_u64(), number.as_i64()) {
                (Some(number), _) => visitor.visit_u64(number),
                (_, Some(number)) => visitor.visit_i64(number),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            };
        }
        match &self.data {
            Data::Null | Data::Number(_) => visitor.visit_unit(),
            Data::Bool(flag) => visitor.visit_bool(*flag),
            Data::Plain(text) => match text.as_str() {
                "true" | "True" | "TRUE" => visitor.visit_bool(true),
                "false" | "False" | "FALSE" => visitor.visit_bool(false),
                text => visitor.visit_str(text),
            },
            Data::Text(text) => visitor.visit_str(text),
            Data::List(_) => self.deserialize_seq(visitor),
            Data::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.as_bool().ok_or_else(|| mismatch(self, &"true or false"))?)
    }

    whole_numbers! {
        deserialize_u8 visit_u8 as_u64 "a whole number from 0 to 255"
        deserialize_u16 visit_u16 as_u64 "a whole number from 0 to 65535"
        deserialize_u32 visit_u32 as_u64 "a whole number from 0 to 4294967295"
        deserialize_u64 visit_u64 as_u128 "a whole number that is not negative"
        deserialize_i32 visit_i32 as_i64 "a whole number"
        deserialize_i64 visit_i64 as_i128 "a whole number"
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = self.scalar_text().or_else(|| self.is_null().then_some("".into()));
        visitor.visit_str(&text.ok_or_else(|| mismatch(self, &"text"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(Items(self.as_list().ok_or_else(|| mismatch(self, &"a list"))?.iter().enumerate()))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        match self.as_list().map(<[Node]>::len).filter(|&found| found != length) {
            Some(found) => Err(Error::custom(format!("expected a list of {length}, found a list of {found}"))),
            None => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Entries(self.as_map().ok_or_else(|| mismatch(self, &"a map"))?))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, name: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        // A struct that has no `expecting` attribute describes itself by its Rust name, which tells a user nothing.
        let wanted: &dyn Expected = &visitor;
        if self.as_map().is_none() && !wanted.to_string().ends_with(name) {
            return Err(mismatch(self, wanted));
        }
        self.deserialize_map(visitor)
    }

    /// Takes only variants without data, which are written as a word.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value, Error> {
        let word = self.scalar_text().ok_or_else(|| mismatch(self, &Error::one_of(names).as_str()))?;
        visitor.visit_enum(StrDeserializer::new(&word))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 f32 f64 char bytes byte_buf unit unit_struct tuple_struct identifier
    }
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Node>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        self.0.next().map(|(index, item)| seed.deserialize(item).map_err(|error| error.under(index))).transpose()
    }
}

/// The entries of a map whose values have not been read yet.
struct Entries<'a>(&'a [Entry]);

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        let Some(Entry { key, .. }) = self.0.first() else { return Ok(None) };
        seed.deserialize(StrDeserializer::<Error>::new(key)).map(Some).map_err(|error| error.under(key.as_str()))
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        let entry = self.0.split_off_first().ok_or_else(|| Error::custom("a value was asked for without its key"))?;
        seed.deserialize(&entry.value).map_err(|error| error.under(entry.key.as_str()))
    }
}
