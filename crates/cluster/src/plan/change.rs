//! One object that a run would write or delete.

use serde_json::Value;

use super::order::Stage;
use super::reporter::Subject;
use crate::object::Object;
use crate::write::Write;

/// One object that differs. `before` and `after` are as Calico shows them.
#[derive(Debug)]
pub(crate) struct Change<'a> {
    pub(crate) title: String,
    pub(crate) before: Option<Value>,
    pub(crate) after: Option<Value>,
    pub(crate) write: Write,
    pub(crate) stage: Stage,
    /// Removals come after all other changes, in the reverse order of stages.
    pub(crate) is_removal: bool,
    /// Whether the object is part of Calico itself.
    pub(crate) is_calico: bool,
    pub(super) subject: Subject<'a>,
    /// Its index in `DesiredState::objects`. A removal has none.
    pub(super) desired_index: Option<usize>,
}

impl Change<'_> {
    /// A change to a live object that the input does not have.
    pub(super) fn of_live(live: &Value, after: Option<Value>, write: Write, stage: Stage) -> Self {
        let (title, before) = (live.title(), Some(live.clone()));
        let subject = Subject::Resource(title.clone());
        Self { title, before, after, write, stage, is_removal: false, is_calico: false, subject, desired_index: None }
    }

    /// The object after the change, or the one that is deleted.
    pub(crate) fn object(&self) -> &Value {
        self.after.as_ref().or(self.before.as_ref()).unwrap_or(&Value::Null)
    }
}
