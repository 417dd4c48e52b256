//! Runs a schema's CEL rules (`x-kubernetes-validations`) as on a create.
//!
//! kube-cel supplies the interpreter and Kubernetes' functions. The walk is ours, because its own gives paths as text,
//! lacks the optional syntax (`self.?a`), and misnames fields with an underscore.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use calicogen_core::{Document, Path, Report, Step};
use kube_cel::cel::objects::OptionalValue;
use kube_cel::cel::parser::Expression;
use kube_cel::cel::{self, Context, ExecutionError};
use serde_json::Value;

use super::cel_value::{Converter, child_schema};
use super::{cel_functions, cel_syntax};
use crate::crd::{entries, items, text};
use crate::rules;

/// The interpreter, and every expression met so far.
pub(super) struct Rules {
    functions: Context<'static>,
    converter: Converter,
    parsed: HashMap<String, Result<Rc<Parsed>, String>>,
}

struct Parsed {
    expression: Expression,
    reads_old_object: bool,
}

enum Verdict {
    Passes,
    Fails(String),
    /// Evaluation ended in an error on this object's data, which the API server takes for a failure.
    Errors(String),
    /// The fault is the interpreter's: the API server has compiled and type-checked every rule that it serves.
    Unsupported(String),
}

/// One object under check.
struct Subject<'a> {
    document: &'a Document,
    fits_schema: bool,
    path: Path,
    report: &'a mut Report,
}

impl Rules {
    pub(super) fn new() -> Self {
        Self { functions: cel_functions::all(), converter: Converter::new(), parsed: HashMap::new() }
    }

    /// `stored` is the document with its defaults. If it does not fit its schema, a rule that ends in an error is not
    /// reported, since the schema violation is.
    pub(super) fn check(
        &mut self,
        document: &Document,
        mut stored: Value,
        schema: &Value,
        fits_schema: bool,
        report: &mut Report,
    ) {
        // The server has made up a name by the time that it runs the rules.
        if let (Some(prefix), "") = (stored["metadata"]["generateName"].as_str(), document.name()) {
            stored["metadata"]["name"] = format!("{prefix}xxxxx").into();
        }
        self.walk(&stored, schema, &mut Subject { document, fits_schema, path: Path::root(), report });
    }

    fn walk(&mut self, value: &Value, schema: &Value, subject: &mut Subject<'_>) {
        if value.is_null() || !schema.is_object() {
            return;
        }
        let validations = items(&schema["x-kubernetes-validations"]);
        if !validations.is_empty() {
            let this = self.converter.convert(value, schema, &self.functions);
            for validation in validations {
                let verdict = self.run(validation, &this);
                subject.note(validation, verdict);
            }
        }
        let fields = entries(value).map(|(key, field)| (Step::from(key.as_str()), field, child_schema(schema, key)));
        let list = items(value).iter().enumerate().map(|(index, item)| (Step::from(index), item, &schema["items"]));
        for (step, child, child_schema) in fields.chain(list) {
            subject.path.push(step);
            self.walk(child, child_schema, subject);
            subject.path.pop();
        }
    }

    fn run(&mut self, validation: &Value, this: &cel::Value) -> Verdict {
        let rule = match self.parse(text(&validation["rule"])) {
            Ok(rule) => rule,
            Err(why) => return Verdict::Unsupported(why),
        };
        if rule.reads_old_object && validation["optionalOldSelf"] != true {
            return Verdict::Passes;
        }
        match self.evaluate(&rule, this) {
            Ok(cel::Value::Bool(true)) => Verdict::Passes,
            Ok(cel::Value::Bool(false)) => Verdict::Fails(self.message(validation, this)),
            Ok(_) => Verdict::Unsupported("it gives neither true nor false".to_owned()),
            Err(error) => verdict_of_error(&error),
        }
    }

    fn message(&mut self, validation: &Value, this: &cel::Value) -> String {
        let expression = validation["messageExpression"].as_str().and_then(|source| self.parse(source).ok());
        match expression.map(|expression| self.evaluate(&expression, this)) {
            Some(Ok(cel::Value::String(message))) if !message.trim().is_empty() => message.to_string(),
            _ => written_message(validation),
        }
    }

    fn parse(&mut self, source: &str) -> Result<Rc<Parsed>, String> {
        if let Some(known) = self.parsed.get(source) {
            return known.clone();
        }
        let parsed = cel_syntax::parse(source).map(|expression| {
            Rc::new(Parsed { reads_old_object: expression.references().has_variable("oldSelf"), expression })
        });
        self.parsed.insert(source.to_owned(), parsed.clone());
        parsed
    }

    fn evaluate(&self, parsed: &Parsed, this: &cel::Value) -> Result<cel::Value, ExecutionError> {
        let mut scope = self.functions.new_inner_scope();
        scope.add_variable_from_value("self", this.clone());
        if parsed.reads_old_object {
            scope.add_variable_from_value("oldSelf", cel::Value::Opaque(Arc::new(OptionalValue::none())));
        }
        cel::Value::resolve(&parsed.expression, &scope)
    }
}

fn verdict_of_error(error: &ExecutionError) -> Verdict {
    match error {
        ExecutionError::NoSuchKey(key) => Verdict::Errors(format!("it reads `{key}`, which is not set")),
        ExecutionError::MissingArgumentOrTarget => Verdict::Errors("it reads a field that is not set".to_owned()),
        ExecutionError::IndexOutOfBounds(_) => Verdict::Errors("it reads past the end of a list".to_owned()),
        ExecutionError::FunctionError { function, message } if function == cel_functions::UNSUPPORTED => {
            Verdict::Unsupported(format!("it uses {message}"))
        }
        ExecutionError::FunctionError { function, .. } => {
            Verdict::Errors(format!("`{function}` cannot take the value"))
        }
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) | ExecutionError::Overflow(..) => {
            Verdict::Errors("its arithmetic overflows or divides by zero".to_owned())
        }
        ExecutionError::UndeclaredReference(name) => Verdict::Unsupported(format!("it uses `{name}`")),
        _ => Verdict::Unsupported("it uses an operation that is not built in".to_owned()),
    }
}

impl Subject<'_> {
    fn note(&mut self, validation: &Value, verdict: Verdict) {
        let (rule, message, help) = match verdict {
            Verdict::Passes => return,
            Verdict::Fails(message) => {
                (&rules::CRD_RULE_FAILED, message, format!("the rule is {}", source(validation)))
            }
            _ if !self.fits_schema => return,
            Verdict::Errors(why) => {
                let help = format!("the rule {} fails because {why}", source(validation));
                (&rules::CRD_RULE_FAILED, written_message(validation), help)
            }
            Verdict::Unsupported(why) => {
                let message = format!("a rule was not checked, because {why}");
                (&rules::CRD_RULE_SKIPPED, message, format!("the rule is {}", source(validation)))
            }
        };
        let path = self.path.concat(&field_path(text(&validation["fieldPath"])));
        self.report.raise(rule, self.document, path, message).help(help);
    }
}

fn written_message(validation: &Value) -> String {
    let message = validation["message"].as_str().filter(|message| !message.trim().is_empty());
    message.map_or_else(|| "this fails one of the CRD's rules".to_owned(), on_one_line)
}

fn source(validation: &Value) -> String {
    const MAX_SHOWN: usize = 1000;
    let rule = on_one_line(text(&validation["rule"]));
    match rule.char_indices().nth(MAX_SHOWN) {
        Some((end, _)) => format!("`{}...`", &rule[..end]),
        None => format!("`{rule}`"),
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The keys of a rule's `fieldPath`, such as `.tls['a.b']`.
fn field_path(written: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for (index, part) in written.split('\'').enumerate() {
        if index % 2 == 1 {
            steps.push(Step::from(part));
        } else {
            steps.extend(part.split(['.', '[', ']']).filter(|key| !key.is_empty()).map(Step::from));
        }
    }
    steps
}
