//! What is wrong on a host, and the steps that repair it.

use std::path::PathBuf;

use calicogen_core::Diagnostic;

use super::state::FORWARDING;
use super::system::{self, Error};

/// How the live host differs from its spec.
#[derive(Debug, Default)]
pub(super) struct Drift {
    /// In the order in which they must be applied.
    pub(super) repairs: Vec<Repair>,
    /// The differences that cannot, or must not, be repaired.
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Drift {
    pub(super) fn repair(&mut self, problem: impl Into<String>, steps: impl IntoIterator<Item = Step>) {
        self.repairs.push(Repair::new(problem, steps));
    }
}

#[derive(Debug)]
pub(super) struct Repair {
    pub(super) problem: String,
    steps: Vec<Step>,
}

impl Repair {
    pub(super) fn new(problem: impl Into<String>, steps: impl IntoIterator<Item = Step>) -> Self {
        Self { problem: problem.into(), steps: steps.into_iter().collect() }
    }

    pub(super) fn apply(&self) -> Result<(), Error> {
        self.steps.iter().try_for_each(Step::apply)
    }
}

#[derive(Debug)]
pub(super) enum Step {
    Run { program: &'static str, arguments: Vec<String>, input: String },
    EnableForwarding,
    RemoveFile(PathBuf),
}

impl Step {
    /// Splits `arguments` at spaces, which neither the spec's names nor Linux's device names can hold.
    pub(super) fn run(program: &'static str, arguments: &str, input: String) -> Self {
        Self::Run { program, arguments: arguments.split(' ').map(str::to_owned).collect(), input }
    }

    pub(super) fn ip(arguments: impl AsRef<str>) -> Self {
        Self::run("ip", arguments.as_ref(), String::new())
    }

    pub(super) fn bridge(arguments: impl AsRef<str>) -> Self {
        Self::run("bridge", arguments.as_ref(), String::new())
    }

    fn apply(&self) -> Result<(), Error> {
        match self {
            Self::Run { program, arguments, input } => system::run(program, arguments, input).map(drop),
            Self::EnableForwarding => std::fs::write(FORWARDING, "1").map_err(Error::io("turn on IPv4 forwarding")),
            Self::RemoveFile(path) => {
                std::fs::remove_file(path).map_err(Error::io(format!("remove {}", path.display())))
            }
        }
    }
}
