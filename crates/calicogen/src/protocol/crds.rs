//! The operations on CRD bundles. Their inputs are paths and URLs, as on the command line.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Answer, Failure, Outcome, Request};
use crate::crds::{self, Error, Fetcher, Loaded};
use crate::download::{Downloader, Location};

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path or URL, or a list of them")]
enum Paths {
    One(String),
    Several(Vec<String>),
}

pub(super) fn build(request: &Request<'_>) -> Outcome {
    let documents = |loaded: Loaded| loaded.bundle.crds().map(|crd| crd.value().clone()).collect::<Vec<_>>();
    answer(load(request)?, |loaded| Ok(Answer::of(documents(loaded))))
}

pub(super) fn diff(request: &Request<'_>) -> Outcome {
    let (old, new): (String, String) = (request.require("old")?, request.require("new")?);
    let (target, spec): (Option<String>, Option<PathBuf>) = (request.get("target")?, request.get("spec")?);
    let upgrade = fetcher(request)?.compare(&old, &new, target.as_deref(), spec.as_deref());
    answer(upgrade, |upgrade| Ok(Answer::of(serde_json::to_value(upgrade)?)))
}

#[cfg(feature = "cluster")]
pub(super) fn apply(request: &Request<'_>) -> Outcome {
    let options = crds::ApplyOptions {
        create_only: request.flag("create_only")?,
        allow: request.get("allow")?.unwrap_or_default(),
        dry_run: request.flag("dry_run")?,
    };
    let target = super::cluster::target(request)?;
    let apply = |loaded: Loaded| crds::apply(&calicogen_cluster::Cluster::connect(&target)?, &loaded, &options);
    answer(load(request)?.and_then(apply), |applied| {
        Ok(Answer { result: serde_json::to_value(&applied)?, diagnostics: applied.warnings })
    })
}

fn fetcher(request: &Request<'_>) -> Result<Fetcher, Failure> {
    let mirror = request.get::<String>("source")?.as_deref().map(Location::parse).transpose()?;
    Ok(Fetcher { downloader: Downloader::new().offline(request.flag("offline")?), mirror, repair: true })
}

fn load(request: &Request<'_>) -> Result<crds::Result<Loaded>, Failure> {
    let inputs = match request.require("crds")? {
        Paths::One(path) => vec![path],
        Paths::Several(paths) => paths,
    };
    if inputs.is_empty() {
        return Err("the request's `crds` is an empty list".into());
    }
    Ok(fetcher(request)?.load(&inputs, request.get::<String>("target")?.as_deref()))
}

/// Faults in the input are diagnostics; anything else means that the request could not run.
fn answer<T>(outcome: crds::Result<T>, finish: impl FnOnce(T) -> Outcome) -> Outcome {
    match outcome {
        Ok(value) => finish(value),
        Err(error) if error.could_not_run() => Err(error.into()),
        Err(Error::Findings(findings)) => Ok(Answer::refusing(findings)),
        Err(Error::Failed(message)) => Err(message.into()),
    }
}
