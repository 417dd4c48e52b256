//! What an operation is given beside its request, and what it leaves beside its answer.

use std::any::Any;
use std::collections::HashSet;
use std::sync::Arc;

use super::error::{Error, Result};
use super::omitted::{Omitted, Reading, Used};
use crate::{Checked, Diagnostic};

/// The `run` of an operation.
pub type Run<Request, Answer> = fn(Request, &mut Context) -> Result<Answer>;

#[derive(Default)]
pub struct Context {
    /// Texts to mask in diffs, beside the values of Secrets.
    pub secrets: Vec<String>,
    /// Is told when a long computation starts, with a word for it such as "checking".
    pub on_stage: Option<Box<dyn Fn(&'static str)>>,
    /// Is told each step of a download or of the work on a cluster.
    #[cfg(feature = "cluster")]
    pub observer: Option<crate::cluster::Observer>,
    /// The findings so far. They are reported whether or not there is an answer.
    pub diagnostics: Vec<Diagnostic>,
    /// What was passed over, for each set of inputs that was read.
    pub omitted: Vec<Omitted>,
    /// Why the operation could not start or finish. If there is an answer too, it tells what was done until then.
    pub error: Option<Error>,
    /// Large values that are freed with the context, so that a process that is about to exit can skip that work.
    pub retained: Vec<Box<dyn Any>>,
}

impl Context {
    /// Runs an operation. If there is no answer, the cause is in `error`, or else among the `diagnostics`.
    pub fn execute<R, A>(&mut self, run: Run<R, A>, request: R) -> Option<A> {
        match run(request, self) {
            Ok(answer) => return Some(answer),
            Err(Error::Invalid(diagnostics)) => self.diagnostics.extend(diagnostics),
            Err(error) => {
                self.diagnostics.extend_from_slice(error.diagnostics());
                self.error = Some(error);
            }
        }
        None
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Ends the operation if any diagnostic so far is an error.
    pub(crate) fn require_valid(&self) -> Result<()> {
        if self.has_errors() { Err(Error::Invalid(Vec::new())) } else { Ok(()) }
    }

    pub(crate) fn stage(&self, name: &'static str) {
        if let Some(on_stage) = &self.on_stage {
            on_stage(name);
        }
    }

    /// Takes over the diagnostics of checked inputs, and notes what was passed over in them.
    pub(crate) fn record(&mut self, reading: Reading, mut checked: Checked, used: Used) -> Arc<Checked> {
        self.diagnostics.append(&mut checked.diagnostics);
        let checked = Arc::new(checked);
        self.omitted.push(Omitted { log: reading.log, has_folder: reading.has_folder, checked: checked.clone(), used });
        checked
    }

    /// Like [`Context::record`], and ends the operation if there are errors.
    pub(crate) fn record_valid(&mut self, reading: Reading, checked: Checked, used: Used) -> Result<Arc<Checked>> {
        let checked = self.record(reading, checked, used);
        self.require_valid().map(|()| checked)
    }

    /// Keeps one of each diagnostic, after inputs have been checked more than once.
    pub(crate) fn drop_repeated_diagnostics(&mut self) {
        let mut seen = HashSet::new();
        self.diagnostics.retain(|diagnostic| seen.insert(diagnostic.to_string()));
    }

    #[cfg(feature = "download")]
    pub(crate) fn downloader(&self) -> crate::download::Downloader {
        cfg_select! {
            feature = "cluster" => { crate::cluster::downloader(self.observer.clone()) }
            _ => { crate::download::Downloader::new() }
        }
    }
}
