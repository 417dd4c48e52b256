//! Items that release 0.1.0 made public. They keep working, and the operations do not use them.

use calicogen_core::Node;
use serde_json::Value;

use super::fields;
use super::request::{Failure, Request};
use crate::ops::common::{Checks, Data};
use crate::{Checked, Diagnostic, Inputs, Overrides};

/// What an operation gives when it ran.
#[derive(Debug, Default)]
pub struct Answer {
    /// What was asked for; null where there are errors.
    pub result: Value,
    /// Errors and warnings about the input.
    pub diagnostics: Vec<Diagnostic>,
}

impl Answer {
    /// A result without diagnostics.
    pub fn of(result: impl Into<Value>) -> Self {
        Self { result: result.into(), diagnostics: Vec::new() }
    }

    /// Diagnostics without a result.
    pub fn refusing(diagnostics: Vec<Diagnostic>) -> Self {
        Self { result: Value::Null, diagnostics }
    }
}

/// The failure of an operation that has something to report all the same, such as what it wrote first.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Unfinished {
    /// What there is to report.
    pub answer: Answer,
    /// Why it did not finish.
    pub error: String,
}

/// An answer, or why there is none.
pub type Outcome = Result<Answer, Failure>;

impl Request<'_> {
    /// Whether a field is there and not null.
    pub fn has(&self, name: &str) -> bool {
        self.fields.contains_key(name)
    }

    /// A field that is false unless it is given.
    pub fn flag(&self, name: &str) -> Result<bool, Failure> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// A field that holds the user's data. What is wrong with that is a diagnostic, and no failure of the request.
    pub fn data(&self, name: &str) -> Option<Result<Node, Diagnostic>> {
        Some(Data::from(*self.fields.get(name)?).0.map_err(|refusal| *refusal))
    }

    /// The inputs under `name`: an inventory, a manifest, YAML text, or a list of those. Absent, there are none.
    pub fn inputs(&self, name: &str) -> Inputs {
        let mut inputs = Inputs::default();
        self.fields.get(name).into_iter().for_each(|json| Data::from(*json).add_to(&mut inputs, name, &[]));
        inputs
    }

    /// `release`, `ignore`, `name` and `allow`.
    pub fn overrides(&self) -> Result<Overrides, Failure> {
        Ok(fields::read::<Checks>(&self.fields)?.overrides())
    }

    /// Reads, renders and checks `inventory`, which must be there.
    pub fn checked(&self) -> Result<Checked, Failure> {
        let checks: Checks = fields::read(&self.fields)?;
        Ok(crate::check(checks.require()?.read()?.0, &checks.overrides()))
    }
}
