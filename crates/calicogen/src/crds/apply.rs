//! Puts a bundle's CRDs on a cluster. Nothing here deletes one.

use std::time::{Duration, Instant};

use calicogen_bundle::compare::{Upgrade, compare};
use calicogen_bundle::live::{LiveCrd, MANAGER, objections};
use calicogen_bundle::{API_VERSION, Crd, KIND};
use calicogen_cluster::{Cluster, WriteOptions};
use calicogen_core::Diagnostic;
use calicogen_core::wording::{counted, first_few, quoted};
use serde::Serialize;
use serde_json::Value;

use super::{Error, Loaded, Result};

/// How many CRDs a summary names for each action.
const NAMES_SHOWN: usize = 3;
/// How long the server gets to judge a CRD's names, before the ordinary wait takes over.
const NAMING_TIME: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

/// How CRDs are applied.
#[derive(Clone, Debug, Default)]
pub struct ApplyOptions {
    /// Creates the CRDs that are missing and leaves the others alone.
    pub create_only: bool,
    /// The guards to lift. The only one is `data-loss`.
    pub allow: Vec<String>,
    /// Checks and reports, and writes nothing.
    pub dry_run: bool,
}

/// What is done to one CRD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// It was missing.
    Create,
    /// It differed.
    Update,
    /// It was part of a Helm release.
    TakeOver,
}

/// One CRD that was changed.
#[derive(Clone, Debug, Serialize)]
pub struct Changed {
    /// `CustomResourceDefinition/NAME`.
    pub resource: String,
    /// What was done.
    pub action: Action,
}

/// What an apply did, or in a dry run would do.
#[derive(Clone, Debug, Serialize)]
pub struct Applied {
    /// Whether any CRD was changed.
    pub changed: bool,
    /// Whether nothing was written.
    pub dry_run: bool,
    /// The changes in one line.
    pub summary: String,
    /// What the updates break, as `crds diff` prints it. Empty if nothing.
    pub diff: String,
    /// How many CRDs were left as they are.
    pub unchanged: usize,
    /// The CRDs that were changed.
    pub objects: Vec<Changed>,
    /// What the updates break, as `crds diff -o json` lists it.
    #[serde(flatten)]
    pub upgrade: Upgrade,
    /// What other tools may still do to the changed CRDs.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// One CRD of the bundle, and the cluster's revision of it.
struct Pair<'a> {
    desired: &'a Crd,
    live: Option<LiveCrd>,
}

/// Makes the cluster hold the CRDs, and waits until they are established.
///
/// The guards run first, and then the server tries every change in a dry run. Only then is anything written.
pub fn apply(cluster: &Cluster, loaded: &Loaded, options: &ApplyOptions) -> Result<Applied> {
    if let Some(unknown) = options.allow.iter().find(|guard| *guard != "data-loss") {
        return Err(Error::Failed(format!("there is no guard {} for CRDs, only `data-loss`", quoted(unknown))));
    }
    let pair = |desired| Ok(Pair { desired, live: read(cluster, desired)? });
    let pairs = loaded.bundle.crds().map(pair).collect::<Result<Vec<Pair<'_>>>>()?;
    let updatable = pairs.iter().filter(|_| !options.create_only);
    let changes = updatable.filter_map(|pair| Some(compare(pair.live.as_ref()?.crd(), pair.desired))).flatten();
    let upgrade = Upgrade::new(changes.collect(), &loaded.exceptions);
    let objections = objections(&upgrade, !options.allow.is_empty());
    if !objections.is_empty() {
        return Err(objections.into());
    }

    let mut steps = Vec::new();
    for pair in &pairs {
        steps.extend(dry_run_apply(cluster, pair, options)?.map(|action| (pair, action)));
    }
    if !options.dry_run {
        for (done, (pair, action)) in steps.iter().enumerate() {
            write(cluster, pair, *action, options).map_err(|error| after_writes(done, error))?;
        }
    }
    for pair in &pairs {
        let is_written = !options.dry_run && steps.iter().any(|(written, _)| std::ptr::eq(*written, pair));
        let is_unready = |live: &LiveCrd| !live.is_established() || live.names_verdict() != Some(Ok(()));
        if is_written || pair.live.as_ref().is_some_and(is_unready) {
            wait(cluster, pair.desired, options.dry_run)?;
        }
    }
    Ok(report(&steps, pairs.len() - steps.len(), upgrade, options.dry_run))
}

fn read(cluster: &Cluster, desired: &Crd) -> Result<Option<LiveCrd>> {
    match cluster.get(API_VERSION, KIND, "", desired.name())?.map(live_crd).transpose()? {
        Some(live) if live.is_terminating() => {
            Err(Error::Failed(format!("the cluster is deleting the CRD {}; apply it once it is gone", desired.name())))
        }
        live => Ok(live),
    }
}

fn live_crd(object: Value) -> Result<LiveCrd> {
    LiveCrd::new(object).map_err(|error| Error::Failed(format!("cannot compare with the cluster's CRD: {error}")))
}

/// Finds out which action a CRD needs, and has the server check it in a dry run.
fn dry_run_apply(cluster: &Cluster, pair: &Pair<'_>, options: &ApplyOptions) -> Result<Option<Action>> {
    let dry_run = || cluster.apply(pair.desired.value(), WriteOptions { dry_run: true, ..ours() });
    let Some(live) = &pair.live else {
        dry_run()?;
        return Ok(Some(Action::Create));
    };
    if options.create_only {
        return Ok(None);
    }
    let differs = !live.already_is(pair.desired) && live_crd(dry_run()?)?.crd() != live.crd();
    Ok(live.released_from_helm().map(|_| Action::TakeOver).or(differs.then_some(Action::Update)))
}

fn write(cluster: &Cluster, pair: &Pair<'_>, action: Action, options: &ApplyOptions) -> Result<()> {
    if let (Action::TakeOver, Some(released)) = (action, pair.live.as_ref().and_then(LiveCrd::released_from_helm)) {
        cluster.update(&released, ours())?;
    }
    if !options.create_only {
        cluster.apply(pair.desired.value(), ours())?;
        return Ok(());
    }
    // A create cannot overwrite what Flux, or another node, has made since the CRD was looked for.
    match cluster.create(pair.desired.value(), ours()) {
        Err(error) if error.status() != Some(409) => Err(error.into()),
        _ => Ok(()),
    }
}

fn ours() -> WriteOptions<'static> {
    WriteOptions { manager: MANAGER, dry_run: false }
}

fn after_writes(done: usize, error: Error) -> Error {
    match done {
        0 => error,
        _ => Error::Failed(format!("{error}; this run wrote {} first, and the next goes on", counted(done, "CRD"))),
    }
}

/// A CRD whose names are taken is never established, which is better said at once than after the timeout.
fn wait(cluster: &Cluster, crd: &Crd, dry_run: bool) -> Result<()> {
    let started = Instant::now();
    while let Some(live) = read(cluster, crd)? {
        match live.names_verdict() {
            Some(Err(why)) => {
                return Err(Error::Failed(format!("the cluster does not accept the names of {}: {why}", crd.name())));
            }
            None if started.elapsed() < NAMING_TIME => std::thread::sleep(POLL),
            _ => break,
        }
    }
    if dry_run { Ok(()) } else { Ok(cluster.wait_established(crd.name())?) }
}

fn report(steps: &[(&Pair<'_>, Action)], unchanged: usize, upgrade: Upgrade, dry_run: bool) -> Applied {
    let changed = |(pair, action): &(&Pair<'_>, Action)| Changed {
        resource: format!("{KIND}/{}", pair.desired.name()),
        action: *action,
    };
    Applied {
        changed: !steps.is_empty(),
        dry_run,
        summary: summary(steps, unchanged, dry_run),
        diff: if upgrade == Upgrade::default() { String::new() } else { upgrade.to_string() },
        unchanged,
        objects: steps.iter().map(changed).collect(),
        upgrade,
        warnings: steps.iter().filter_map(|(pair, _)| pair.live.as_ref()).flat_map(LiveCrd::warnings).collect(),
    }
}

fn summary(steps: &[(&Pair<'_>, Action)], unchanged: usize, dry_run: bool) -> String {
    let verbs = [
        (Action::Create, "created", "would create"),
        (Action::Update, "updated", "would update"),
        (Action::TakeOver, "took over from Helm", "would take over from Helm"),
    ];
    let mut parts = Vec::new();
    for (action, done, planned) in verbs {
        let names: Vec<&str> = steps.iter().filter(|step| step.1 == action).map(|step| step.0.desired.name()).collect();
        let verb = if dry_run { planned } else { done };
        if !names.is_empty() {
            parts.push(format!("{verb} {}", first_few(names, NAMES_SHOWN)));
        }
    }
    if unchanged > 0 || parts.is_empty() {
        parts.push(format!("{} unchanged", counted(unchanged, "CRD")));
    }
    parts.join("; ")
}

impl From<calicogen_cluster::Error> for Error {
    fn from(error: calicogen_cluster::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
