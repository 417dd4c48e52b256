//! The operations `can_reach` and `map`.

use calicogen_core::net::Family;

use super::{Answer, Failure, Outcome, Request};
use crate::policy::map::{Format, Map};
use crate::policy::reach::{Oracle, Question};
use crate::policy::{self, Model};
use serde_json::Value;

pub(super) fn can_reach(request: &Request<'_>) -> Outcome {
    let family = |version| Family::from_version(version).ok_or("the request's `ip_version` is neither 4 nor 6");
    let question = Question {
        from: request.require::<String>("from")?.parse()?,
        to: request.require::<String>("to")?.parse()?,
        port: request.require::<String>("port")?.parse()?,
        source_port: request.get("source_port")?,
        family: request.get("ip_version")?.map(family).transpose()?,
    };
    with_model(request, |model| Ok(serde_json::to_value(Oracle::new(model).ask(&question)?)?))
}

/// The result is data for the format `json`, and text for the others.
pub(super) fn map(request: &Request<'_>) -> Outcome {
    let namespaces: Vec<String> = request.get("namespaces")?.unwrap_or_default();
    let format = request.get("format")?.unwrap_or(Format::Json);
    with_model(request, |model| {
        let mut written = Vec::new();
        Map::new(model, &namespaces)?.write(format, &mut written)?;
        Ok(if format == Format::Json { serde_json::from_slice(&written)? } else { String::from_utf8(written)?.into() })
    })
}

fn with_model(request: &Request<'_>, answer: impl FnOnce(&Model<'_>) -> Result<Value, Failure>) -> Outcome {
    if !request.has("inventory") {
        return Err("the request has no `inventory`".into());
    }
    let (checked, state) =
        policy::load(request.inputs("inventory"), &request.overrides()?, &[], request.flag("staged")?);
    let result = if checked.has_errors() { Value::Null } else { answer(&Model::new(&state))? };
    Ok(Answer { result, diagnostics: checked.diagnostics })
}
