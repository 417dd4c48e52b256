//! Readers for request fields, for `#[serde(deserialize_with)]`. None of them ever sees a null.

use std::fmt::Display;
use std::str::FromStr;

use serde::de::{Deserialize, Deserializer, Error};

/// Text in the form that the flag of the same name takes.
pub(crate) fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(field: D) -> Result<T, D::Error> {
    String::deserialize(field)?.parse().map_err(D::Error::custom)
}

/// Like [`parsed`], for a field that may be absent.
pub(crate) fn some_parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    parsed(field).map(Some)
}

/// A Calico version to check against, which may be too old to install.
pub(crate) fn any_version<'de, D: Deserializer<'de>>(field: D) -> Result<Option<crate::Version>, D::Error> {
    crate::Version::parse_any(&String::deserialize(field)?).map(Some).map_err(D::Error::custom)
}

/// Codes of rules that may be switched off.
pub(crate) fn ignorable<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<String>, D::Error> {
    let codes = Vec::<String>::deserialize(field)?;
    codes.iter().map(|code| crate::rules::ignorable(code).map_err(D::Error::custom)).collect()
}

/// A path or URL, or a list of at least one.
#[cfg(feature = "bundle")]
pub(crate) fn locations<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "expected a path or URL, or a list of them")]
    enum Locations {
        One(String),
        Several(Vec<String>),
    }
    match Locations::deserialize(field)? {
        Locations::One(location) => Ok(vec![location]),
        Locations::Several(locations) if locations.is_empty() => Err(D::Error::custom("it is an empty list")),
        Locations::Several(locations) => Ok(locations),
    }
}

/// A JSON error without its position, which is one in a text that the user never saw.
pub(crate) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned()
}
