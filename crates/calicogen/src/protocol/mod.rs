//! The JSON that the Ruby extension, the wheel and `calicogen call` all carry, so that they cannot drift.
//!
//! A request is `{"protocol": 1, "op": OP, ...}`. The answer has `protocol`, `ok`, `result`, `diagnostics` and
//! `messages`, and also `error` when the request could not run.

#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "bundle")]
mod crds;
#[cfg(feature = "cluster")]
mod default_pool;
mod fields;
mod images;
mod manifests;
mod nomad;
mod policy;
mod redact;
mod request;

use std::panic::{self, AssertUnwindSafe};

use serde::Serialize;
use serde_json::Value;

pub use request::Request;

use crate::Diagnostic;
use crate::wording::quoted;

/// The version of the protocol. Fields are added under one version; none is removed or changed.
pub const PROTOCOL: u64 = 1;

/// What an operation gives when it ran.
#[derive(Debug, Default)]
pub struct Answer {
    /// What was asked for; null where there are errors.
    pub result: Value,
    /// The findings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Answer {
    /// A result without findings.
    pub fn of(result: impl Into<Value>) -> Self {
        Self { result: result.into(), diagnostics: Vec::new() }
    }

    /// Findings without a result.
    pub fn refusing(diagnostics: Vec<Diagnostic>) -> Self {
        Self { result: Value::Null, diagnostics }
    }
}

/// Why a request could not run. Any error converts into it with `?`.
pub type Failure = Box<dyn std::error::Error>;

/// The failure of an operation that has something to report all the same, such as what it wrote first.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Unfinished {
    /// What there is to report.
    pub answer: Answer,
    /// Why it did not finish.
    pub error: String,
}

/// What an operation returns.
pub type Outcome = Result<Answer, Failure>;

fn dispatch(request: &Request<'_>) -> Outcome {
    match request.op() {
        "render" => manifests::render(request),
        "to_yaml" => manifests::to_yaml(request),
        "files" => manifests::files(request),
        "section" => manifests::section(request),
        "validate" => manifests::validate(request),
        "images" => images::list(request),
        "import" => manifests::import(request),
        "schema" => manifests::schema(request),
        "explain" => manifests::explain(request),
        #[cfg(feature = "bundle")]
        "crds_build" => crds::build(request),
        #[cfg(feature = "bundle")]
        "crds_diff" => crds::diff(request),
        #[cfg(all(feature = "bundle", feature = "cluster"))]
        "crds_apply" => crds::apply(request),
        "nomad_host" => nomad::host(request),
        "nomad_up" => nomad::up(request),
        #[cfg(feature = "download")]
        "nomad_plugins" => nomad::plugins(request),
        #[cfg(feature = "cluster")]
        "diff" => cluster::diff(request),
        #[cfg(feature = "cluster")]
        "apply" => cluster::apply(request),
        #[cfg(feature = "cluster")]
        "install" => cluster::install(request),
        #[cfg(feature = "cluster")]
        "rollback" => cluster::rollback(request),
        #[cfg(feature = "cluster")]
        "status" => cluster::status(request),
        #[cfg(feature = "cluster")]
        "import_live" => cluster::import_live(request),
        #[cfg(feature = "cluster")]
        "calicoctl" => cluster::calicoctl(request),
        "can_reach" => policy::can_reach(request),
        "map" => policy::map(request),
        "version" => Ok(Answer::of(crate::VERSION)),
        op => Err(format!("this build of calicogen {} has no operation {}", crate::VERSION, quoted(op)).into()),
    }
}

#[derive(Serialize)]
struct Envelope {
    protocol: u64,
    ok: bool,
    result: Value,
    diagnostics: Vec<Diagnostic>,
    messages: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Answers one request. It always answers: a bad request and an internal fault are answers too.
pub fn call(request: &str) -> String {
    call_bytes(request.as_bytes())
}

/// Like [`call`], for a request that may not even be UTF-8.
pub fn call_bytes(request: &[u8]) -> String {
    answer_with(dispatch, request)
}

fn answer_with(operate: fn(&Request<'_>) -> Outcome, request: &[u8]) -> String {
    let (mut secrets, mut warnings) = (Vec::new(), Vec::new());
    let run = AssertUnwindSafe(|| {
        let request = Request::parse(str::from_utf8(request).map_err(|_| "the request is not UTF-8")?)?;
        secrets = request.secrets()?;
        warnings = fields::check(&request)?;
        operate(&request)
    });
    let outcome =
        panic::catch_unwind(run).unwrap_or_else(|_| Err("calicogen met an internal fault; please report it".into()));
    let (Answer { result, mut diagnostics }, error) = match outcome {
        Ok(answer) => (answer, None),
        Err(failure) => {
            let error = crate::printable::lines(&redact::text(&failure.to_string(), &secrets)).into_owned();
            (failure.downcast::<Unfinished>().map(|unfinished| unfinished.answer).unwrap_or_default(), Some(error))
        }
    };
    diagnostics.append(&mut warnings);
    diagnostics.iter_mut().for_each(|diagnostic| redact::diagnostic(diagnostic, &secrets));
    let ok = error.is_none() && !diagnostics.iter().any(Diagnostic::is_error);
    let messages = diagnostics.iter().map(Diagnostic::to_string).collect();
    serde_json::to_string(&Envelope { protocol: PROTOCOL, ok, result, diagnostics, messages, error })
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Unwinding into Ruby or Python would take the whole Puppet or Ansible process down.
    #[test]
    fn a_panic_is_an_answer() {
        let answer = answer_with(|_| panic!("a bug"), br#"{"protocol": 1, "op": "render"}"#);
        let answer: Value = serde_json::from_str(&answer).unwrap();
        assert_eq!(answer["ok"], false);
        assert_eq!(answer["error"], "calicogen met an internal fault; please report it");
    }
}
