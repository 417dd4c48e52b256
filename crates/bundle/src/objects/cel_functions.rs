//! The functions that CEL rules may call: Kubernetes' own, and ours where the interpreter's differ from the server's.
//!
//! Each of ours covers a fault of `cel` 0.13.0. A test in `cel_syntax` fails once a later version has mended one.

use std::sync::Arc;

use calicogen_core::go;
use kube_cel::KubeCelExt;
use kube_cel::cel::extractors::{Identifier, This};
use kube_cel::cel::parser::Expression;
use kube_cel::cel::{self, Context, ExecutionError, FunctionContext, ResolveResult, Value};

// No rule can spell these names; only `cel_syntax` calls them.
pub(super) const ALL: &str = "@all";
pub(super) const EXISTS: &str = "@exists";
pub(super) const EQUALS: &str = "@equals";

/// The function that an error names when the fault is not the object's. Its message says what cannot be run.
pub(super) const UNSUPPORTED: &str = "@unsupported";

pub(super) fn all() -> Context<'static> {
    let mut functions = Context::default().with_all();
    functions.add_function("size", size);
    functions.add_function("matches", matches);
    functions.add_function(ALL, for_all);
    functions.add_function(EXISTS, exists);
    functions.add_function(EQUALS, |one: Value, other: Value| one == other);
    // `cel` 0.13.0 has neither `dyn` nor `type`.
    functions.add_function("dyn", |value: Value| -> ResolveResult { Ok(value) });
    // A type is only ever compared, as in `type(self) == string`, so its name can stand for it.
    functions.add_function("type", |value: Value| value.type_of().to_string());
    for name in ["bool", "bytes", "int", "list", "map", "string", "uint"] {
        functions.add_variable_from_value(name, name);
    }
    functions.add_variable_from_value("double", "float");
    functions
}

/// The size of a text is in characters, and `cel` 0.13.0 counts bytes.
fn size(call: &FunctionContext, This(this): This<Value>) -> Result<i64, ExecutionError> {
    match this {
        Value::String(text) => Ok(text.chars().count() as i64),
        other => cel::functions::size(call, This(other)),
    }
}

/// `cel` 0.13.0 gives a pattern to the regex crate as it is, where the API server reads it as Go does.
fn matches(call: &FunctionContext, text: This<Arc<String>>, pattern: Arc<String>) -> Result<bool, ExecutionError> {
    let translated = go::translate_regex(&pattern).map_err(|error| ExecutionError::function_error("matches", error))?;
    cel::functions::matches(call, text, translated.into())
        .map_err(|_| ExecutionError::function_error(UNSUPPORTED, format!("the pattern `{pattern}`")))
}

fn for_all(call: &FunctionContext, This(range): This<Value>, name: Identifier, test: Expression) -> ResolveResult {
    any_gives(false, call, &range, &name, &test).map(|has_exception| Value::Bool(!has_exception))
}

fn exists(call: &FunctionContext, This(range): This<Value>, name: Identifier, test: Expression) -> ResolveResult {
    any_gives(true, call, &range, &name, &test).map(Value::Bool)
}

/// Whether `test` gives `decisive` for an item. One such item settles it, even where the test fails on an earlier one.
fn any_gives(
    decisive: bool,
    call: &FunctionContext,
    range: &Value,
    Identifier(name): &Identifier,
    test: &Expression,
) -> Result<bool, ExecutionError> {
    let items: Vec<Value> = match range {
        Value::List(items) => items.to_vec(),
        Value::Map(map) => map.map.keys().map(Value::from).collect(),
        _ => return Err(ExecutionError::NoSuchOverload),
    };
    let mut failure = None;
    for item in items {
        let mut scope = call.ptx.new_inner_scope();
        scope.add_variable_from_value(name.as_str(), item);
        match scope.resolve(test) {
            Ok(Value::Bool(verdict)) if verdict == decisive => return Ok(true),
            Ok(Value::Bool(_)) => {}
            Ok(_) => return Err(ExecutionError::NoSuchOverload),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    failure.map_or(Ok(false), Err)
}
