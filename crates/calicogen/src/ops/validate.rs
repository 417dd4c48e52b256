//! Checks the inputs. The diagnostics are the result, so there is an answer even if they have errors.

use serde::{Deserialize, Serialize, Serializer};

use super::common::{Checks, Context, Result, Used};
use crate::Release;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..checks")]
    pub checks: Checks,
    #[cfg(feature = "bundle")]
    #[serde(deserialize_with = "super::common::fields::locations")]
    pub crds: Vec<String>,
    #[cfg(feature = "bundle")]
    pub target: Option<String>,
}

/// What was checked, and against which release. The protocol's `result` is null.
pub struct Answer {
    pub resources: usize,
    pub release: Release,
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_none()
    }
}

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    let (inputs, reading) = request.checks.require()?.read()?;
    let checked = check(&request, inputs, context)?;
    let checked = context.record(reading, checked, Used::Checked);
    let resources = checked.project.documents.len() - checked.unchecked_manifests();
    Ok(Answer { resources, release: checked.project.release() })
}

fn check(request: &Request, inputs: crate::Inputs, context: &Context) -> Result<crate::Checked> {
    let overrides = request.checks.overrides();
    #[cfg(feature = "bundle")]
    if !request.crds.is_empty() || request.target.is_some() {
        let fetcher = crate::crds::Fetcher { downloader: context.downloader(), ..Default::default() };
        let crds = fetcher.load(&request.crds, request.target.as_deref())?;
        context.stage("checking");
        return Ok(crate::crds::check(inputs, &overrides, &crds.bundle));
    }
    context.stage("checking");
    Ok(crate::check(inputs, &overrides))
}
