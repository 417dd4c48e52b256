//! The JSON Schema of an inventory.

use serde::Deserialize;

use super::common::fields::{ignorable, some_parsed};
use super::common::{Context, Result};
use crate::Version;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(deserialize_with = "some_parsed")]
    pub release: Option<Version>,
    /// Only the protocol's own warning about unknown fields can be raised here.
    #[serde(deserialize_with = "ignorable")]
    pub ignore: Vec<String>,
}

pub type Answer = serde_json::Value;

pub fn run(request: Request, _: &mut Context) -> Result<Answer> {
    Ok(crate::inventory_schema(request.release.map(Version::release).unwrap_or_default()))
}
