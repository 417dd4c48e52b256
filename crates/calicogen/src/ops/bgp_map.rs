//! Each node's BGP sessions, and the pod routes that it cannot learn.

use std::io::{self, Write};

use calicogen_core::calico::bgp::Topology;
use calicogen_core::calico::node::{NodeEntries, Nodes};
use calicogen_core::codes::{adjusted_severity, cluster::NODE_NOT_JOINED};
use calicogen_core::wording::{first_few, quoted};
use calicogen_core::{Report, checks};
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};

use super::common::{Checks, Context, Error, Result, Used, written};
use crate::load::Purpose;
use crate::{Checked, Diagnostic, Document, Layer, Project, Severity, Version, bgp, rules};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..checks")]
    pub checks: Checks,
    /// A cluster is read only if `kubeconfig` or `context` names one.
    #[cfg(feature = "cluster")]
    #[serde(rename = "..connection")]
    pub connection: super::common::Connection,
    /// JSON, unless given.
    pub format: Option<Format>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Json,
    Dot,
}

/// A full mesh has a session for each pair of nodes, so the answer holds only what it is made from.
pub struct Answer {
    project: Project,
    nodes: Nodes,
    format: Format,
}

impl Answer {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let topology = Topology::new(&self.project, &self.nodes);
        match self.format {
            Format::Text => bgp::write_text(&topology, out),
            Format::Dot => bgp::write_dot(&topology, out),
            Format::Json => {
                serde_json::to_writer_pretty(&mut *out, &bgp::Json(&topology))?;
                writeln!(out)
            }
        }
    }
}

impl Serialize for Answer {
    /// Data for the format `json`, and text for the others.
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        if self.format == Format::Json {
            return bgp::Json(&Topology::new(&self.project, &self.nodes)).serialize(serializer);
        }
        written(false, |out| self.write(out)).map_err(S::Error::custom)?.serialize(serializer)
    }
}

pub fn run(mut request: Request, context: &mut Context) -> Result<Answer> {
    request.checks.purpose = Purpose::Check;
    let live = live(&request, context)?;
    if live.is_none() {
        request.checks.require()?;
    }
    let (inputs, reading) = request.checks.read()?;
    context.stage("reading");
    let mut report = Report::default();
    let mut project = inputs.load(&request.checks.overrides(), rules::all(), &mut report);
    project.settings.version = project.settings.version.or(live.as_ref().and_then(|(_, version)| *version));
    checks::run(&project, Layer::Calico, &mut report);
    let diagnostics = report.finish(&project.settings.checks);
    let checked = context.record_valid(reading, Checked { project, diagnostics }, Used::Checked)?;

    let (objects, nodes) = match &live {
        Some((objects, _)) => (objects.as_slice(), Nodes::over(objects, &checked.project)),
        None => (&[][..], Nodes::of(&checked.project)),
    };
    if nodes.is_empty() {
        let help = "add `nodes` or Node manifests to the input, or use --kubeconfig";
        return Err(Error::Usage(format!("there are no nodes: {help}")));
    }
    let project = calicogen_core::calico::bgp::laid_over(&checked.project, objects);
    // What these find is a reason to look at the map, and never one to withhold it.
    let mut report = Report::default();
    checks::run_on_nodes(&project, &nodes, &mut report);
    context.diagnostics.extend(report.finish(&project.settings.checks));
    context.diagnostics.extend(live.and_then(|_| left_out(&checked.project, &nodes)));
    Ok(Answer { project, nodes, format: request.format.unwrap_or(Format::Json) })
}

/// A warning about the nodes that only the inputs name.
fn left_out(project: &Project, live: &Nodes) -> Option<Diagnostic> {
    let names = NodeEntries::of(project).named.into_keys().filter(|name| live.named(name).is_none());
    let names = first_few(names.map(|name| quoted(&name)), 6);
    let severity = adjusted_severity(NODE_NOT_JOINED.code, Severity::Warning, &project.settings.checks)?;
    let message = format!("the map leaves out {names}, which the cluster does not have");
    (!names.is_empty()).then(|| Diagnostic { severity, ..Diagnostic::new(&NODE_NOT_JOINED, message) })
}

/// The objects of the cluster and its version, if one is named.
#[cfg_attr(not(feature = "cluster"), allow(unused_variables, reason = "this build reaches no cluster"))]
fn live(request: &Request, context: &Context) -> Result<Option<(Vec<Document>, Option<Version>)>> {
    #[cfg(feature = "cluster")]
    if request.connection.is_named() {
        let cluster = request.connection.connect(context)?;
        let survey = cluster.survey()?;
        return Ok(Some((cluster.bgp_objects(&survey)?, survey.version)));
    }
    Ok(None)
}
