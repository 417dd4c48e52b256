//! The operations that talk to a cluster, and `calicoctl`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::{Answer, Failure, Outcome, Request, Unfinished, default_pool};
use crate::cluster::{self, Cluster, Digests, Install, Options, RollbackOptions, Target, Undo, calicoctl};
use crate::download::Location;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a digest, or a map from file names to digests")]
enum GivenDigests {
    Main(String),
    ByFile(BTreeMap<String, String>),
}

pub(super) fn apply(request: &Request<'_>) -> Outcome {
    converge(request, &Options { absent: request.flag("absent")?, ..options(request)? })
}

pub(super) fn diff(request: &Request<'_>) -> Outcome {
    converge(request, &Options { absent: request.flag("absent")?, dry_run: true, ..options(request)? })
}

pub(super) fn install(request: &Request<'_>) -> Outcome {
    let mut digests = Digests::default();
    match request.get("sha256")? {
        Some(GivenDigests::Main(digest)) => digests.add(None, &digest)?,
        Some(GivenDigests::ByFile(files)) => {
            files.iter().try_for_each(|(file, digest)| digests.add(Some(file), digest))?
        }
        None => {}
    }
    let install = Install {
        mode: request.get("mode")?,
        source: source(request)?,
        digests,
        wait_for_node: request.get("wait_for_node")?,
    };
    converge(request, &Options { install: Some(install), ..options(request)? })
}

pub(super) fn rollback(request: &Request<'_>) -> Outcome {
    let options = RollbackOptions {
        target: target(request)?,
        allow: request.overrides()?.allow,
        dry_run: request.flag("dry_run")?,
        wait: request.flag("wait")?,
        secrets: request.secrets()?,
        observer: None,
    };
    let run = cluster::roll_back(&request.require::<PathBuf>("backup")?, &options)?;
    conclude(Answer { result: serde_json::to_value(run.changes)?, diagnostics: run.diagnostics }, run.error)
}

pub(super) fn status(request: &Request<'_>) -> Outcome {
    let status = cluster::report(&Cluster::connect(&target(request)?)?, request.flag("wait")?)?;
    Ok(Answer::of(serde_json::to_value(status)?))
}

pub(super) fn import_live(request: &Request<'_>) -> Outcome {
    Ok(Answer::of(cluster::import(&Cluster::connect(&target(request)?)?)?))
}

pub(super) fn calicoctl(request: &Request<'_>) -> Outcome {
    let installed = calicoctl::install(&calicoctl::Options {
        version: request.require::<String>("release")?.parse()?,
        dest: request.get("dest")?.unwrap_or_else(|| PathBuf::from(calicoctl::USUAL_PATH)),
        arch: request.get::<String>("arch")?.map(|arch| arch.parse()).transpose()?,
        source: source(request)?,
        sha256: request.get::<String>("sha256")?.map(|digest| digest.parse()).transpose()?,
        dry_run: request.flag("dry_run")?,
        observer: None,
    })?;
    Ok(Answer::of(serde_json::to_value(installed)?))
}

fn converge(request: &Request<'_>, options: &Options) -> Outcome {
    if !request.has("inventory") {
        return Err("the request has no `inventory`".into());
    }
    let undo = Undo::new(request.get("backup")?, request.flag("atomic")?);
    let ended = cluster::converge_for(default_pool::inputs(request)?, options, &undo);
    conclude(Answer { result: ended.result()?, diagnostics: ended.run.checked.diagnostics }, ended.run.error)
}

fn conclude(answer: Answer, error: Option<String>) -> Outcome {
    match error {
        Some(error) => Err(Box::new(Unfinished { answer, error })),
        None => Ok(answer),
    }
}

fn options(request: &Request<'_>) -> Result<Options, Failure> {
    Ok(Options {
        target: target(request)?,
        overrides: request.overrides()?,
        prune: request.flag("prune")?,
        dry_run: request.flag("dry_run")?,
        wait: request.flag("wait")?,
        secrets: request.secrets()?,
        ..Options::default()
    })
}

pub(super) fn target(request: &Request<'_>) -> Result<Target, Failure> {
    let timeout = request.get::<u32>("timeout")?.map(|seconds| Duration::from_secs(seconds.into()));
    Ok(Target {
        kubeconfig: request.get("kubeconfig")?,
        context: request.get("context")?,
        timeout: timeout.unwrap_or(Target::default().timeout),
    })
}

fn source(request: &Request<'_>) -> Result<Option<Location>, Failure> {
    Ok(request.get::<String>("source")?.map(|source| source.parse()).transpose()?)
}
