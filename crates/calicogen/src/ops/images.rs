//! The images that a cluster pulls.

use serde::{Deserialize, Serialize};

use super::common::{Checks, Context, Result, Used};
use crate::images::{self, Reference, Selection};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// Without inputs, the release alone decides.
    #[serde(rename = "..checks")]
    pub checks: Checks,
    pub all: bool,
    pub operator_version: Option<String>,
    /// Whether to say where each image is published too.
    pub sources: bool,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Images(Vec<String>),
    WithSources(Vec<Reference>),
}

pub fn run(Request { checks, all, operator_version, sources }: Request, context: &mut Context) -> Result<Answer> {
    let (inputs, reading) = checks.read()?;
    let checked = images::check(checks.has_input().then_some(inputs), &checks.overrides());
    let checked = context.record(reading, checked, Used::Outputs);
    context.require_valid()?;
    let references = images::references(&checked, Selection { all, operator_version: operator_version.as_deref() })?;
    Ok(if sources {
        Answer::WithSources(references)
    } else {
        Answer::Images(references.into_iter().map(|reference| reference.image).collect())
    })
}
