//! What a run changed or would change, with its secrets hidden.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use calicogen_core::wording::first_few;
use calicogen_core::{Diagnostic, Path, Release, printable, secret, yaml};
use serde::Serialize;
use serde_json::Value;
use similar::TextDiff;

use crate::backup::restorable;
use crate::compare::{changed_fields, content, meaning};
use crate::error::Error;
use crate::labels::FIELDS_ANNOTATION;
use crate::mask::Mask;
use crate::object::Object;
use crate::plan::Change;

/// How many objects or fields the summary names before it counts the rest.
const MAX_NAMED: usize = 8;

/// What happens to an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It did not exist.
    Create,
    /// It exists, and differs.
    Update,
    /// It is removed.
    Delete,
}

/// One object that changed. Secrets are masked in every field.
#[derive(Debug, Clone, Serialize)]
pub struct ObjectChange {
    /// `Kind/name`, or `Kind/namespace/name`.
    pub resource: String,
    /// What happens to it.
    pub action: Action,
    /// The paths that an update changes.
    pub fields: Vec<String>,
    /// The object without status and the server's metadata; null if there was none.
    pub before: Value,
    /// Like `before`, after the change; null if it is deleted.
    pub after: Value,
}

/// The changes of one run.
#[derive(Debug, Clone, Serialize)]
pub struct Changes {
    /// Whether any object changes.
    pub changed: bool,
    /// Whether nothing was written.
    pub dry_run: bool,
    /// The changes in one line.
    pub summary: String,
    /// The changes as a unified diff.
    pub diff: String,
    /// How many objects were as desired already.
    pub unchanged: usize,
    /// The changed objects, in the order of writing.
    pub objects: Vec<ObjectChange>,
}

/// How a run ended.
#[derive(Debug, Clone)]
pub struct RunResult {
    /// What was written, or in a dry run would be.
    pub changes: Changes,
    /// Warnings, failed checks and guards. After an error here, nothing more was written.
    pub diagnostics: Vec<Diagnostic>,
    /// Why the run could not finish.
    pub error: Option<String>,
    /// Whether the run failed and undid itself. `changes` then has only what stays.
    pub rolled_back: bool,
}

impl Action {
    /// The action as a verb: what was done, or with `dry_run` what would be.
    pub fn verb(self, dry_run: bool) -> &'static str {
        match (self, dry_run) {
            (Self::Create, false) => "created",
            (Self::Update, false) => "updated",
            (Self::Delete, false) => "deleted",
            (Self::Create, true) => "would create",
            (Self::Update, true) => "would update",
            (Self::Delete, true) => "would delete",
        }
    }
}

impl ObjectChange {
    pub(crate) fn new(change: &Change<'_>, release: Release, mask: &Mask) -> Self {
        let (action, mut fields) = match (&change.before, &change.after) {
            (None, _) => (Action::Create, Vec::new()),
            (_, None) => (Action::Delete, Vec::new()),
            (Some(before), Some(after)) => {
                (Action::Update, changed_fields(&shown(meaning(before, release)), &shown(meaning(after, release))))
            }
        };
        // The input has claimed a field, or given one up, whose value stays. Only our record of that changes.
        let is_only_recorded = action == Action::Update && fields.is_empty();
        let visible = if is_only_recorded { restorable } else { content };
        let side = |object: &Option<Value>| object.as_ref().map(visible).map(shown).unwrap_or_default();
        if is_only_recorded {
            fields.push(Path::parse("metadata.annotations").join(FIELDS_ANNOTATION).to_string());
        }
        let (mut before, mut after) = (side(&change.before), side(&change.after));
        secret::hide_change(&mut before, &mut after, &mask.sensitive);
        let fields = fields.iter().map(|field| mask.sensitive.hide(field)).collect();
        Self { resource: mask.sensitive.hide(&change.title), action, fields, before, after }
    }

    /// The resource, and for an update its fields: `Installation/default (spec.calicoNetwork.mtu)`.
    pub fn describe(&self) -> String {
        let fields =
            if self.fields.is_empty() { String::new() } else { format!(" ({})", first_few(&self.fields, MAX_NAMED)) };
        printable::inline(&format!("{}{fields}", self.resource)).into_owned()
    }

    fn diff(&self) -> String {
        let text = |object: &Value| if object.is_null() { String::new() } else { yaml::write(object) };
        let (before, after) = (text(&self.before), text(&self.after));
        let resource = printable::inline(&self.resource);
        let (live, desired) = (format!("{resource} (live)"), format!("{resource} (wanted)"));
        let lines = TextDiff::from_lines(&before, &after).unified_diff().to_string();
        format!(
            "--- {live}\n+++ {desired}\n{}",
            if lines.is_empty() { "@@ a hidden value changes @@\n" } else { &lines }
        )
    }
}

impl RunResult {
    pub(crate) fn new(
        dry_run: bool,
        objects: Vec<ObjectChange>,
        desired_count: usize,
        mut diagnostics: Vec<Diagnostic>,
        error: Option<Error>,
        mask: &Mask,
    ) -> Self {
        for diagnostic in &mut diagnostics {
            diagnostic.message = mask.message(&diagnostic.message);
            diagnostic.help = diagnostic.help.as_deref().map(|help| mask.sensitive.hide(help));
            diagnostic.excerpt =
                diagnostic.excerpt.take().filter(|excerpt| mask.message(&excerpt.text) == excerpt.text);
        }
        let stopped = error.is_some() || (!dry_run && diagnostics.iter().any(Diagnostic::is_error));
        let written: BTreeSet<_> =
            objects.iter().filter(|object| object.action != Action::Delete).map(|object| &object.resource).collect();
        let unchanged = if stopped { 0 } else { desired_count.saturating_sub(written.len()) };
        let changes = Changes {
            changed: !objects.is_empty(),
            dry_run,
            summary: summary(&objects, unchanged, dry_run),
            diff: objects.iter().map(ObjectChange::diff).collect(),
            unchanged,
            objects,
        };
        Self { changes, diagnostics, rolled_back: false, error: error.map(|error| mask.message(&error.to_string())) }
    }
}

fn summary(objects: &[ObjectChange], unchanged: usize, dry_run: bool) -> String {
    let mut parts = Vec::new();
    for action in [Action::Create, Action::Update, Action::Delete] {
        let named: Vec<String> =
            objects.iter().filter(|object| object.action == action).map(ObjectChange::describe).collect();
        if !named.is_empty() {
            parts.push(format!("{} {}", action.verb(dry_run), first_few(named, MAX_NAMED)));
        }
    }
    if parts.is_empty() {
        parts.push("no changes".to_owned());
    }
    parts.extend((unchanged > 0).then(|| format!("{unchanged} unchanged")));
    parts.join("; ")
}

/// With keys in one order on both sides, and a CRD's schema, which runs to thousands of lines, as a fingerprint.
fn shown(mut object: Value) -> Value {
    object.sort_all_objects();
    if object.kind() == "CustomResourceDefinition" {
        let versions = object.pointer_mut("/spec/versions").and_then(Value::as_array_mut);
        for schema in versions.into_iter().flatten().filter_map(|version| version.get_mut("schema")) {
            let mut hasher = DefaultHasher::new();
            schema.to_string().hash(&mut hasher);
            *schema = format!("(not shown; fingerprint {:016x})", hasher.finish()).into();
        }
    }
    object
}
