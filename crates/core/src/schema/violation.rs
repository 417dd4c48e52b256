//! Runs the validator of a shape, and puts each of its errors into words.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Failed;
use serde_json::Value;

use super::builtin::releases_where;
use super::json_schema::Depth;
use super::shape::{Shape, Type, words_of_pattern};
use crate::calico::document::Document;
use crate::calico::kind::STORAGE_API;
use crate::calico::{enterprise, is_selector_key};
use crate::codes::{Release, Rule, Severity, Version, schema as rules};
use crate::text::node::Data;
use crate::text::path::{Path, Step};
use crate::text::report::{Finding, Report};
use crate::text::wording::{did_you_mean, listed, nearest, quoted, shown, type_of};

/// Up to this many, an unknown field's help lists the known ones.
const FEW_FIELDS: usize = 10;

/// The document being checked and where its findings go.
pub(super) struct Checker<'a> {
    document: &'a Document,
    version: Option<Version>,
    report: &'a mut Report,
    /// Whether a walk has met a null that the API server would drop.
    pub(super) found_nulls: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn new(document: &'a Document, version: Option<Version>, report: &'a mut Report) -> Self {
        Self { document, version, report, found_nulls: false }
    }

    pub(super) fn raise(&mut self, rule: &Rule, path: Path, message: String) -> &mut Finding {
        self.report.raise(rule, self.document, path, message)
    }

    pub(super) fn validate(&mut self, shape: &Shape, depth: Depth, value: &Value, at: &[&str]) {
        let Some(validator) = shape.validator(depth).filter(|validator| !validator.is_valid(value)) else { return };
        let base: Path = at.iter().map(|&key| key.into()).collect();
        let mut errors: Vec<_> = validator.iter_errors(value).collect();
        errors.sort_by_key(rank);
        for error in errors {
            report(self, &error, value, shape, &base);
        }
    }

    pub(super) fn unknown_field(&mut self, path: &Path, name: &str, parent: &Shape) -> &mut Finding {
        let (message, help) = unknown_field(self, path, name, parent);
        let finding = self.report.raise(&rules::UNKNOWN_FIELD, self.document, path, message);
        finding.at_key().help_if(help);
        if self.version.is_some_and(Version::is_unknown) {
            finding.severity(Severity::Warning);
        }
        finding
    }
}

/// Of several complaints about one field only the first is shown, so the most useful goes first.
fn rank(error: &ValidationError<'_>) -> u8 {
    match error.kind() {
        Failed::Type { .. } => 0,
        Failed::Enum { .. } => 1,
        _ => 2,
    }
}

/// Reports one error of the validator of `shape`, which ran over the `value` at `base`.
fn report(checker: &mut Checker<'_>, error: &ValidationError<'_>, value: &Value, shape: &Shape, base: &Path) {
    let inner = path_in(value, error.instance_path().as_str());
    let shape = shape.at(&inner).unwrap_or(Shape::anything());
    let mut path = base.concat(inner.steps());
    let found = error.instance().as_ref();
    let name = field_name(&path);

    let (rule, message, help): (&Rule, _, _) = match error.kind() {
        Failed::Type { .. } => {
            let subject = if matches!(path.steps().last(), Some(Step::Index(_))) { "each item of " } else { "" };
            let message = format!("{subject}{name} takes {}, and this is {}", shape.type_().describe(), type_of(found));
            (&rules::WRONG_TYPE, message, type_help(checker, &path, found, shape))
        }
        Failed::Enum { options } => {
            let (message, help) = not_allowed(checker, &path, found, options.as_array().map_or(&[], Vec::as_slice));
            (&rules::UNKNOWN_VALUE, message, Some(help))
        }
        Failed::Required { property } => {
            let field = property.as_str().unwrap_or_default();
            // Only the native CRDs ask for a `spec`.
            let is_stored_form = path.steps().is_empty() && checker.document.api_version() == STORAGE_API;
            if is_stored_form || is_misspelled(field, found, shape) {
                return;
            }
            path.push(field);
            let help = shape.property(field).and_then(Shape::allowed).map(set_it_to);
            (&rules::MISSING_FIELD, format!("`{field}` is required here"), help)
        }
        Failed::Pattern { pattern } => {
            let message = format!("{} is not of the form that {name} takes", shown(found));
            (&rules::MALFORMED_VALUE, message, Some(pattern_help(pattern)))
        }
        Failed::Format { format } => {
            let wanted = match format.as_str() {
                "cidr" => "an address range with a prefix length, such as 10.48.0.0/16",
                "byte" => "base64 on one line, with its padding",
                other => &format!("of the format `{other}`"),
            };
            (&rules::MALFORMED_VALUE, format!("{name} must be {wanted}"), None)
        }
        other => match bound(other) {
            Some(bound) => (&rules::OUT_OF_RANGE, format!("{name} {bound}, and this {}", size(found)), None),
            None => {
                let message = format!("{name} does not meet the schema's `{}` condition", other.keyword());
                (&rules::MALFORMED_VALUE, message, None)
            }
        },
    };
    let is_password = path.last_key().is_some_and(|key| key.to_lowercase().ends_with("password")) && !found.is_object();
    let finding = checker.raise(rule, path, message).help_if(help);
    if is_password {
        finding.without_excerpt();
    }
}

fn field_name(path: &Path) -> String {
    path.last_key().map_or_else(|| "the document".to_owned(), quoted)
}

fn set_it_to(values: &[Value]) -> String {
    format!("set it to {}", listed(values.iter().map(shown), "or"))
}

/// The fields of a map, if they are few enough to list.
fn few_fields(shape: &Shape) -> Option<String> {
    let fields: Vec<String> = shape.property_names().map(quoted).collect();
    (1..=FEW_FIELDS).contains(&fields.len()).then(|| listed(fields, "and"))
}

/// A JSON pointer does not say whether `0` is a key or a position; the value does.
fn path_in(mut value: &Value, pointer: &str) -> Path {
    let step = |part: &str| {
        let (step, child) = match part.parse::<usize>().ok().filter(|_| value.is_array()) {
            Some(index) => (Step::Index(index), &value[index]),
            None => {
                let key = part.replace("~1", "/").replace("~0", "~");
                (Step::from(key.as_str()), &value[key])
            }
        };
        value = child;
        step
    };
    pointer.split('/').skip(1).map(step).collect()
}

/// Whether a misspelling of `field`, or a key that fell out of it, has been reported as unknown.
fn is_misspelled(field: &str, map: &Value, shape: &Shape) -> bool {
    let mut unknown = map.as_object().into_iter().flat_map(|map| map.keys()).filter(|key| shape.under(key).is_none());
    let belongs_in_it = |key: &str| shape.property(field).is_some_and(|inner| inner.property(key).is_some());
    !shape.open && unknown.any(|key| nearest(key, shape.property_names()) == Some(field) || belongs_in_it(key))
}

fn bound(failed: &Failed) -> Option<String> {
    Some(match failed {
        Failed::Minimum { limit } => format!("must be at least {limit}"),
        Failed::Maximum { limit } => format!("must be at most {limit}"),
        Failed::ExclusiveMinimum { limit } => format!("must be more than {limit}"),
        Failed::ExclusiveMaximum { limit } => format!("must be less than {limit}"),
        Failed::MinLength { limit } => format!("takes at least {limit} characters"),
        Failed::MaxLength { limit } => format!("takes at most {limit} characters"),
        Failed::MinItems { limit } | Failed::MinProperties { limit } => format!("needs {limit} or more entries"),
        Failed::MaxItems { limit } | Failed::MaxProperties { limit } => format!("takes {limit} entries at most"),
        _ => return None,
    })
}

fn size(value: &Value) -> String {
    match value {
        Value::String(text) => format!("has {}", text.chars().count()),
        Value::Array(items) => format!("has {}", items.len()),
        Value::Object(map) => format!("has {}", map.len()),
        _ => format!("is {}", shown(value)),
    }
}

fn type_help(checker: &Checker<'_>, path: &Path, found: &Value, shape: &Shape) -> Option<String> {
    if let Some(values) = shape.allowed().filter(|_| !found.is_array() && !found.is_object()) {
        return Some(set_it_to(values));
    }
    let help = match (shape.type_(), found) {
        (_, Value::Null) => "remove the empty item",
        (Type::String | Type::IntOrString, Value::Bool(_) | Value::Number(_)) => {
            return Some(match checker.document.origin.written(path).map(|node| &node.data) {
                Some(Data::Plain(text)) => format!("YAML reads {} as {}: put it in quotes", quoted(text), shown(found)),
                _ => "write it in quotes, so that it stays text".to_owned(),
            });
        }
        (Type::Integer | Type::Number, Value::String(text)) if text.parse::<f64>().is_ok() => "remove the quotes",
        (Type::Boolean, Value::String(text)) if matches!(text.as_str(), "true" | "false") => "remove the quotes",
        (Type::String, Value::Object(_)) if path.last_key().is_some_and(is_selector_key) => {
            "Calico's selectors are expressions, such as `app == 'web' && has(stage)`"
        }
        (Type::Object, Value::String(text)) if is_key_and_value(text, shape) => "a key needs a space after its colon",
        (Type::Array, Value::String(text)) if text.starts_with(['-', '\u{2013}', '\u{2014}']) => {
            "an item starts with a plain `-` and a space"
        }
        (Type::Array, Value::Object(_)) => "start each item with `- `",
        (Type::Array, _) => "put it between `[` and `]`",
        (Type::Object, _) => return few_fields(shape).map(|fields| format!("its fields are {fields}")),
        _ => return None,
    };
    Some(help.to_owned())
}

/// Whether a text such as `mtu:1400` starts with a field of `shape`.
fn is_key_and_value(text: &str, shape: &Shape) -> bool {
    text.split_once(':').is_some_and(|(key, _)| nearest(key, shape.property_names()).is_some())
}

fn pattern_help(pattern: &str) -> String {
    if let Some(words) = words_of_pattern(pattern) {
        format!("set it to {}", listed(words.map(quoted), "or"))
    } else if pattern.contains("(ms|s|m|h)") {
        "write whole numbers with a unit, such as `90s`, `1m30s` or `500ms`".to_owned()
    } else if pattern.contains("[KMGTPE]i") {
        "write a Kubernetes quantity, such as `500m`, `128Mi` or `1G`".to_owned()
    } else {
        format!("it must match {pattern}")
    }
}

/// The checked release, and "Calico 3.31 and 3.33 have it" for the others that pass `test`.
fn elsewhere(checker: &Checker<'_>, test: impl Fn(&Shape) -> bool) -> Option<(Release, String)> {
    let release = checker.version?.release();
    let others = releases_where(checker.document.calico_kind()?, test);
    let verb = if others.len() == 1 { "has" } else { "have" };
    (!others.is_empty()).then(|| (release, format!("Calico {} {verb} it", listed(others, "and"))))
}

fn not_allowed(checker: &Checker<'_>, path: &Path, found: &Value, allowed: &[Value]) -> (String, String) {
    let name = field_name(path);
    let choices = set_it_to(allowed);
    let takes_it = |root: &Shape| root.at(path).and_then(Shape::allowed).is_some_and(|values| values.contains(found));
    if let Some((release, others)) = elsewhere(checker, takes_it) {
        return (format!("Calico {release} has no value {} for {name}; {others}", shown(found)), choices);
    }
    let near = found.as_str().and_then(|text| did_you_mean(text, allowed.iter().filter_map(Value::as_str)));
    (format!("{} is not a value of {name}", shown(found)), near.unwrap_or(choices))
}

/// The message and help for a field that `parent` does not have.
fn unknown_field(checker: &Checker<'_>, path: &Path, name: &str, parent: &Shape) -> (String, Option<String>) {
    if let Some((release, others)) = elsewhere(checker, |root| root.at(path).is_some()) {
        let help = "remove it, or name the cluster's release with `version` or `--release`";
        return (format!("Calico {release} has no field {} here; {others}", quoted(name)), Some(help.to_owned()));
    }
    if checker.document.calico_kind().is_some_and(|kind| enterprise::fields(kind).any(|field| field == name)) {
        return (format!("{} is a field of Calico Enterprise", quoted(name)), Some(enterprise::HELP.to_owned()));
    }
    let one_level_down = || {
        let inner = nearest(name, parent.properties().flat_map(|(_, shape)| shape.property_names()))?;
        let holders = parent.properties().filter(|(_, shape)| shape.property(inner).is_some());
        let holders = listed(holders.map(|(holder, _)| quoted(holder)), "or");
        Some(if inner == name {
            format!("it belongs under {holders}")
        } else {
            format!("did you mean `{inner}`, under {holders}?")
        })
    };
    let all = || few_fields(parent).map(|fields| format!("the fields here are {fields}"));
    let help = did_you_mean(name, parent.property_names()).or_else(one_level_down).or_else(all);
    (format!("unknown field {}", quoted(name)), help)
}
