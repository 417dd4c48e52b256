//! Collects findings: each fault once, and nothing more about a field that has already failed.

use std::collections::BTreeMap;
use std::path::{Path as FilePath, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{Finding, Object};
use crate::codes::metadata::DUPLICATE_RESOURCE;
use crate::codes::{Layer, Rule, Severity, adjusted_severity, input};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::Node;
use crate::text::origin::Origin;
use crate::text::path::{Path, Step};
use crate::text::secret::Secrets;

/// The findings of one run.
#[derive(Debug, Default)]
pub struct Report {
    findings: Vec<Finding>,
    /// By origin and layer, how many findings there were at the time of [`Report::settle`]. Later ones are dropped.
    settled: FxHashMap<(u64, Layer), usize>,
    /// The origins whose placeholders another tool will fill in.
    unfilled: FxHashSet<u64>,
    /// The origins that values from elsewhere may be merged with.
    partial: FxHashSet<u64>,
    /// The files and folders that seem to describe a cluster each.
    clusters: Vec<PathBuf>,
    /// The code of the error that says so, if there is one.
    clusters_code: Option<&'static str>,
    /// Texts that must not show in a finding about a value that holds one.
    pub(crate) secrets: Vec<String>,
}

impl Report {
    /// Reports `rule` at a field of a document. `at` is a [`crate::Field`], a [`Path`] or a path as text.
    pub fn raise(
        &mut self,
        rule: &Rule,
        document: &impl Object,
        at: impl Into<Path>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let finding = self.raise_at(rule, document.origin(), at, message);
        finding.name_resource(document);
        finding
    }

    /// Reports `rule` at a key of the input that is no document, such as `expect[0].port`.
    pub fn raise_at(
        &mut self,
        rule: &Rule,
        origin: &Origin,
        at: impl Into<Path>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let path = at.into();
        let place = origin.place(&path);
        let written = place.path.clone();
        let diagnostic = Diagnostic::new(rule, message).at(place);
        self.findings.push_mut(Finding { diagnostic, origin: origin.clone(), path, written, meant: None })
    }

    /// Reports `rule` at the whole of what `origin` stands for.
    pub fn raise_on(&mut self, rule: &Rule, origin: &Origin, message: impl Into<String>) -> &mut Finding {
        self.raise_at(rule, origin, Path::root(), message)
    }

    /// Reports that the value of `origin` is not what its key takes.
    pub fn invalid(&mut self, origin: &Origin, message: impl Into<String>) -> &mut Finding {
        self.raise_on(&input::INVALID_VALUE, origin, message)
    }

    /// Adds a finding that is already complete.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let (path, written) = (Path::root(), Path::root());
        self.findings.push(Finding { diagnostic, origin: Origin::unwritten(), path, written, meant: None });
    }

    /// Drops whatever is reported from now on about `document` in `layer`, because it has been checked against the
    /// user's own CRD.
    pub fn settle(&mut self, layer: Layer, document: &impl Object) {
        self.settled.insert((document.origin().id(), layer), self.findings.len());
    }

    /// Drops whatever is reported about a value of `document` that is a placeholder.
    pub(crate) fn tolerate_placeholders(&mut self, document: &impl Object) {
        self.unfilled.insert(document.origin().id());
    }

    /// Judges each value of `document` as it stands, also one that looks like a placeholder.
    pub fn judge_placeholders(&mut self, document: &impl Object) {
        self.unfilled.remove(&document.origin().id());
    }

    /// Notes that other Helm values may be merged into `document`, so that the operator's errors about it become
    /// warnings. An error inside a list stays one, because Helm replaces a list and does not merge it.
    pub(crate) fn treat_as_partial(&mut self, document: &impl Object) {
        self.partial.insert(document.origin().id());
    }

    /// Takes each of these files or folders for a cluster of its own, and drops the findings that compare two of them.
    /// `rule` is the error that tells the user so: if `checks` lowers that or switches it off, nothing is dropped.
    pub(crate) fn separate_clusters(&mut self, clusters: Vec<PathBuf>, rule: Option<&Rule>) {
        (self.clusters, self.clusters_code) = (clusters, rule.map(|rule| rule.code));
    }

    /// How many findings there are so far.
    pub fn count(&self) -> usize {
        self.findings.len()
    }

    /// Keeps the findings that `keeps` accepts. It gets the diagnostic, the written tree, and the path in that tree.
    pub(crate) fn retain(&mut self, keeps: impl Fn(&Diagnostic, &Node, &Path) -> bool) {
        self.findings.retain(|Finding { diagnostic, origin, path, .. }| {
            keeps(diagnostic, origin.node(), &origin.written_path(path))
        });
    }

    /// Names the resource of every finding after the first `count`, for findings made before their document was.
    pub(crate) fn name_resource_since(&mut self, count: usize, document: &impl Object) {
        self.findings[count..].iter_mut().for_each(|finding| finding.name_resource(document));
    }

    /// The diagnostics by file and line, with the user's `checks` applied.
    pub fn finish(self, checks: &BTreeMap<String, Option<Severity>>) -> Vec<Diagnostic> {
        let secrets = Secrets::new(&self.secrets);
        let mut failed = Failed::default();
        let mut seen = FxHashSet::default();
        let mut diagnostics = Vec::new();
        let are_apart = self
            .clusters_code
            .is_none_or(|code| adjusted_severity(code, Severity::Error, checks) == Some(Severity::Error));
        for (index, mut finding) in self.findings.into_iter().enumerate() {
            let (code, layer, origin) = (finding.diagnostic.code, finding.diagnostic.layer, finding.origin.id());
            let is_settled = self.settled.get(&(origin, layer)).is_some_and(|&count| index >= count);
            let is_in_list = || finding.path.steps().iter().any(|step| matches!(step, Step::Index(_)));
            if layer == Layer::Operator && self.partial.contains(&origin) && !is_in_list() {
                finding.diagnostic.severity = Severity::Warning;
            }
            let is_dropped = is_settled
                || (self.unfilled.contains(&origin) && finding.is_at_placeholder())
                || (are_apart
                    && code != DUPLICATE_RESOURCE.code
                    && spans_clusters(&finding.diagnostic, &self.clusters));
            let severity = adjusted_severity(code, finding.diagnostic.severity, checks);
            let Some(severity) = severity.filter(|_| !is_dropped) else { continue };

            finding.hide_secret_field();
            finding.reword();
            finding.redact(&secrets);
            let Finding { mut diagnostic, written, meant, .. } = finding;
            if failed.covers(origin, &written, &diagnostic)
                || !seen.insert((origin, written.clone(), diagnostic.to_string()))
            {
                continue;
            }
            // An error that the user has overruled stops nothing, so it must not hide one that would.
            if diagnostic.is_error() && severity == Severity::Error {
                [written].into_iter().chain(meant).for_each(|path| failed.note(origin, path, &diagnostic));
            }
            diagnostic.severity = severity;
            diagnostics.push(diagnostic);
        }
        diagnostics.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
        diagnostics
    }
}

fn spans_clusters(diagnostic: &Diagnostic, clusters: &[PathBuf]) -> bool {
    let cluster_of = |file: &Option<String>| {
        let file = FilePath::new(file.as_deref()?);
        clusters.iter().position(|cluster| file.starts_with(cluster))
    };
    let mut others = diagnostic.labels.iter().filter_map(|label| cluster_of(&label.place.file));
    others.any(|other| cluster_of(&diagnostic.file).is_some_and(|own| own != other))
}

/// The written fields that have an error.
#[derive(Default)]
struct Failed {
    /// By origin, with the code and layer of the first error.
    fields: FxHashMap<u64, FxHashMap<Path, (&'static str, Layer)>>,
    /// By file and path, the values that YAML reads otherwise than they were meant. Those have no origin.
    misread: FxHashSet<(Option<String>, Option<String>)>,
}

impl Failed {
    fn note(&mut self, origin: u64, path: Path, diagnostic: &Diagnostic) {
        if [input::YAML_TAG.code, input::YAML_SYNTAX.code].contains(&diagnostic.code) {
            self.misread.insert((diagnostic.file.clone(), diagnostic.path.clone()));
        } else if diagnostic.code != DUPLICATE_RESOURCE.code {
            // A duplicate's error points at a name that is valid, so it must not hide one about the name itself.
            self.fields.entry(origin).or_default().entry(path).or_insert((diagnostic.code, diagnostic.layer));
        }
    }

    /// Whether another rule has refused this field, or the renderer could not read something around it.
    fn covers(&self, origin: u64, path: &Path, diagnostic: &Diagnostic) -> bool {
        if !self.misread.is_empty() && self.misread.contains(&(diagnostic.file.clone(), diagnostic.path.clone())) {
            return true;
        }
        let Some(fields) = self.fields.get(&origin) else { return false };
        let steps: &[Step] = path.steps();
        let same = |&(code, layer): &(&str, Layer)| code != diagnostic.code && layer <= diagnostic.layer;
        let unread = |&(_, layer): &(&str, Layer)| layer == Layer::Input && diagnostic.layer != Layer::Input;
        fields.get(steps).is_some_and(same)
            || (0..steps.len()).any(|length| fields.get(&steps[..length]).is_some_and(unread))
    }
}
