//! Runs an operation, and shows what comes with its answer: diagnostics, and what was passed over.

use std::mem::ManuallyDrop;

use calicogen::Diagnostic;
use calicogen::ops::common::{Context, Error, Run};
use serde::Serialize;
use serde_json::{Value, json};

use crate::outcome::{Status, Stop};
use crate::passed_over::{self, Detail};
use crate::progress::Line;
use crate::terminal;

pub(crate) struct Reply<A> {
    pub(crate) answer: Option<A>,
    /// The process ends soon, which is quicker than freeing every document that this holds.
    context: ManuallyDrop<Context>,
    detail: Detail,
}

/// Runs an operation behind a line of progress, and prints nothing else.
pub(crate) fn execute<R, A>(run: Run<R, A>, request: R, detail: Detail) -> Reply<A> {
    let mut context = ManuallyDrop::new(Context::default());
    let line = Line::start();
    line.observe(&mut context);
    Reply { answer: context.execute(run, request), context, detail }
}

/// Runs an operation that takes no inventories, and shows its diagnostics.
pub(crate) fn ask<R, A>(run: Run<R, A>, request: R) -> Reply<A> {
    execute(run, request, Detail::Summary).shown()
}

impl<A> Reply<A> {
    /// Prints the diagnostics, and what was passed over.
    pub(crate) fn shown(self) -> Self {
        terminal::diagnostics(self.diagnostics());
        self.show_passed_over();
        self
    }

    pub(crate) fn show_passed_over(&self) {
        self.context.omitted.iter().for_each(|omitted| passed_over::show(omitted, self.diagnostics(), self.detail));
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.context.diagnostics
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.context.has_errors()
    }

    /// Whether the operation could not start or finish.
    pub(crate) fn has_failed(&self) -> bool {
        self.context.error.is_some()
    }

    /// The answer of an operation that finished. Invalid input ends the command with `invalid`.
    pub(crate) fn answer_or(&mut self, invalid: Status) -> Result<A, Stop> {
        match self.context.error.take() {
            Some(Error::Missing("inventory")) => Err(Stop::NoInput),
            Some(error) if error.diagnostics().is_empty() => Err(error.into()),
            Some(_) => Err(Stop::Reported(Status::Failed)),
            None => self.answer.take().ok_or(Stop::Reported(invalid)),
        }
    }

    /// A result as JSON, with the field `passed_over` unless that would be empty.
    pub(crate) fn json(&self, result: &impl Serialize) -> serde_json::Result<Value> {
        let mut result = serde_json::to_value(result)?;
        let omitted = self.context.omitted.iter();
        let entries: Vec<_> = omitted.flat_map(|omitted| passed_over::entries(omitted, self.detail)).collect();
        if !entries.is_empty() {
            result["passed_over"] = json!(entries);
        }
        Ok(result)
    }
}
