//! Answers one request.

use std::panic::{self, AssertUnwindSafe};

use calicogen_core::codes::protocol::UNKNOWN_REQUEST_FIELD;
use calicogen_core::secret::Secrets;
use serde::Serialize;
use serde_json::value::RawValue;

use super::operations::{Answered, OPERATIONS, Operation};
use super::request::{Failure, PROTOCOL, Request};
use crate::Diagnostic;
use crate::load::PassedOver;
use crate::ops::common::{Context, Omitted};
use crate::wording::{nearest, quoted};

/// Puppet and Ansible send `dry_run` and `secrets` with every request. An operation that writes nothing is its own dry
/// run; one that writes has `dry_run` among its fields.
const COMMON_FIELDS: [&str; 4] = ["protocol", "op", "secrets", "dry_run"];

#[derive(Serialize)]
struct Envelope {
    protocol: u64,
    ok: bool,
    result: Option<Box<RawValue>>,
    diagnostics: Vec<Diagnostic>,
    messages: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passed_over: Vec<PassedOver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Answers one request. It always answers: a bad request and a panic are answers too.
pub fn call(request: &str) -> String {
    call_bytes(request.as_bytes())
}

/// Like [`call`], for a request that may not even be UTF-8.
pub fn call_bytes(request: &[u8]) -> String {
    answer(OPERATIONS, request)
}

fn answer(operations: &[Operation], request: &[u8]) -> String {
    let (mut context, mut warnings, mut passed_over) = (Context::default(), Vec::new(), Vec::new());
    let run = AssertUnwindSafe(|| -> Answered {
        let request = Request::parse(request)?;
        context.secrets = request.secrets()?;
        let unknown =
            || format!("this build of calicogen {} has no operation {}", crate::VERSION, quoted(request.op()));
        let operation = operations.iter().find(|operation| operation.name == request.op()).ok_or_else(unknown)?;
        warnings = unknown_fields(operation, &request)?;
        let result = (operation.run)(&request, &mut context);
        passed_over = context.omitted.iter().flat_map(Omitted::all).collect();
        result
    });
    let answered =
        panic::catch_unwind(run).unwrap_or_else(|_| Err("calicogen met an internal fault; please report it".into()));
    let Context { secrets, mut diagnostics, error, .. } = context;
    let (result, error) = match answered {
        Ok(result) => (result, error.map(|error| error.to_string())),
        Err(failure) => (None, Some(failure.to_string())),
    };

    let secrets = Secrets::new(&secrets);
    let error = error.map(|error| crate::printable::lines(&secrets.redact(&error)).into_owned());
    diagnostics.append(&mut warnings);
    diagnostics.iter_mut().for_each(|diagnostic| secrets.redact_diagnostic(diagnostic));
    passed_over.iter_mut().for_each(|entry| entry.reason = secrets.redact(&entry.reason));
    let ok = error.is_none() && !diagnostics.iter().any(Diagnostic::is_error);
    let messages = diagnostics.iter().map(Diagnostic::to_string).collect();
    serde_json::to_string(&Envelope { protocol: PROTOCOL, ok, result, diagnostics, messages, passed_over, error })
        .unwrap_or_default()
}

/// Refuses a request with a field that nearly spells a known one, and returns a warning for each other unknown field.
fn unknown_fields(operation: &Operation, request: &Request<'_>) -> Result<Vec<Diagnostic>, Failure> {
    let known = [(operation.fields)(), COMMON_FIELDS.to_vec()].concat();
    let mut warnings = Vec::new();
    for field in request.fields.keys().filter(|field| !known.contains(&field.as_str())) {
        let message = format!("the operation `{}` has no field {}", operation.name, quoted(field));
        if let Some(meant) = nearest(field, known.iter().copied()) {
            return Err(format!("{message}; did you mean `{meant}`?").into());
        }
        warnings.push(Diagnostic::new(&UNKNOWN_REQUEST_FIELD, format!("{message}, so it has no effect")));
    }
    let ignored = request.get::<Vec<String>>("ignore").ok().flatten().unwrap_or_default();
    warnings.retain(|warning| !ignored.iter().any(|code| code == warning.code));
    Ok(warnings)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// Unwinding into Ruby or Python would take the whole Puppet or Ansible process down.
    #[test]
    fn a_panic_is_an_answer() {
        let broken = Operation { name: "render", fields: Vec::new, run: |_, _| panic!("a bug") };
        let answer: Value = serde_json::from_str(&answer(&[broken], br#"{"protocol": 1, "op": "render"}"#)).unwrap();
        assert_eq!(answer["ok"], false);
        assert_eq!(answer["error"], "calicogen met an internal fault; please report it");
    }
}
