//! The images that a cluster pulls.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::common::{Checks, Context, Result, Used};
use crate::Checked;
use crate::images::{self, Reference, Selection};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..listing")]
    pub listing: Listing,
    /// Whether to say where each image is published too.
    pub sources: bool,
}

/// The fields that choose the images.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Listing {
    /// Without inputs, the release alone decides.
    #[serde(rename = "..checks")]
    pub checks: Checks,
    pub all: bool,
    pub operator_version: Option<String>,
}

impl Listing {
    pub(super) fn valid(&self, context: &mut Context) -> Result<Arc<Checked>> {
        let (inputs, reading) = self.checks.read()?;
        let checked = images::check(self.checks.has_input().then_some(inputs), &self.checks.overrides());
        context.record_valid(reading, checked, Used::Outputs)
    }

    pub(super) fn references(&self, checked: &Checked) -> Result<Vec<Reference>> {
        let selection = Selection { all: self.all, operator_version: self.operator_version.as_deref() };
        Ok(images::references(checked, selection)?)
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Images(Vec<String>),
    WithSources(Vec<Reference>),
}

pub fn run(Request { listing, sources }: Request, context: &mut Context) -> Result<Answer> {
    let references = listing.references(&*listing.valid(context)?)?;
    Ok(if sources {
        Answer::WithSources(references)
    } else {
        Answer::Images(references.into_iter().map(|reference| reference.image).collect())
    })
}
