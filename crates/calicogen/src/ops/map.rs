//! Who reaches whom.

use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};

use super::common::{Context, PolicySource, Result, written};
use crate::policy::map::{Format, Map};
use crate::policy::{Model, State};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..source")]
    pub source: PolicySource,
    pub namespaces: Vec<String>,
    /// JSON, unless given.
    pub format: Option<Format>,
}

/// A map has a line for each pair of workloads, so the answer holds only what it is made from.
pub struct Answer {
    state: State,
    namespaces: Vec<String>,
    sources: Vec<String>,
    format: Format,
}

impl Answer {
    pub fn with_map<T>(&self, then: impl FnOnce(&Map<'_>) -> T) -> Result<T> {
        Ok(then(&Map::new(&Model::new(&self.state), &self.namespaces)?.of_sources(self.sources.clone())))
    }
}

impl Serialize for Answer {
    /// Data for the format `json`, and text for the others.
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let result = self.with_map(|map| written(self.format == Format::Json, |out| map.write(self.format, out)));
        result.map_err(S::Error::custom)?.map_err(S::Error::custom)?.serialize(serializer)
    }
}

pub fn run(Request { source, namespaces, format }: Request, context: &mut Context) -> Result<Answer> {
    let format = format.unwrap_or(Format::Json);
    Ok(Answer { state: source.state(context)?, namespaces, sources: source.names(), format })
}
