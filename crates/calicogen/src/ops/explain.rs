//! A rule's page, a field's facts, or without a topic the list of rules.

use serde::Deserialize;

use super::common::{Context, Result};
use crate::{Version, explain};

#[derive(Debug, Deserialize)]
pub struct Request {
    pub topic: Option<String>,
    /// The schema whose fields to explain.
    #[serde(rename = "..schema")]
    pub schema: super::schema::Request,
}

pub type Answer = String;

pub fn run(request: Request, _: &mut Context) -> Result<Answer> {
    let release = request.schema.release.map(Version::release).unwrap_or_default();
    Ok(request.topic.map_or_else(|| Ok(explain::index()), |topic| explain::topic(&topic, release))?)
}
