//! The operations that render and check.

use calicogen_core::codes::input;
use calicogen_core::render::SECTIONS;
use calicogen_core::{Data, Entry, Node, Span};
use serde_json::Value;

use super::{Answer, Failure, Outcome, Request};
use crate::{Checked, Diagnostic, Provenance, Release, Version, files};

/// The answer for checked inputs: `result` is only worked out where there is no error.
pub(super) fn answer(checked: Checked, result: impl FnOnce(&Checked) -> Result<Value, Failure>) -> Outcome {
    let result = if checked.has_errors() { Value::Null } else { result(&checked)? };
    Ok(Answer { result, diagnostics: checked.diagnostics })
}

pub(super) fn render(request: &Request<'_>) -> Outcome {
    answer(request.checked()?, |checked| Ok(checked.outputs().map(|document| document.value.clone()).collect()))
}

pub(super) fn to_yaml(request: &Request<'_>) -> Outcome {
    answer(request.checked()?, |checked| Ok(checked.to_yaml().into()))
}

pub(super) fn files(request: &Request<'_>) -> Outcome {
    let format = request.get("format")?.unwrap_or_default();
    answer(request.checked()?, |checked| {
        let files = checked.files(format);
        files::check_paths(&files)?;
        Ok(serde_json::to_value(files)?)
    })
}

pub(super) fn validate(request: &Request<'_>) -> Outcome {
    Ok(Answer::refusing(request.checked()?.diagnostics))
}

pub(super) fn import(request: &Request<'_>) -> Outcome {
    answer(request.checked()?, |checked| Ok(checked.to_inventory()))
}

fn release(request: &Request<'_>) -> Result<Release, Failure> {
    Ok(request.overrides()?.version.map(Version::release).unwrap_or_default())
}

pub(super) fn schema(request: &Request<'_>) -> Outcome {
    Ok(Answer::of(crate::inventory_schema(release(request)?)))
}

pub(super) fn explain(request: &Request<'_>) -> Outcome {
    Ok(Answer::of(crate::explain::topic(&request.require::<String>("topic")?, release(request)?)?))
}

/// One single section as one document. `inventory` may add the version, the cluster's facts and `checks`.
pub(super) fn section(request: &Request<'_>) -> Outcome {
    let key: String = request.require("section")?;
    let section = SECTIONS.iter().find(|section| section.key == key && section.kind.is_operator());
    let section = section.ok_or_else(|| format!("`{key}` is not a section that renders one resource"))?;
    let settings = match request.data("settings").transpose() {
        Ok(settings) => settings.unwrap_or_else(|| Data::Bool(true).into()),
        Err(refusal) => return Ok(Answer::refusing(vec![refusal])),
    };
    if settings.as_bool() == Some(false) {
        return Ok(Answer::refusing(vec![Diagnostic::new(&input::INVALID_VALUE, "`false` renders nothing")]));
    }
    let entry = Entry { key: key.into(), plain_key: false, key_span: Span::default(), value: settings };
    let mut inputs = request.inputs("inventory");
    inputs.add_data(Node::from(Data::Map([entry].into())));
    answer(crate::check(inputs, &request.overrides()?), |checked| {
        let rendered =
            checked.project.of_kind(section.kind).find(|document| document.provenance == Provenance::Rendered);
        Ok(rendered.map(|document| document.value.clone()).unwrap_or_default())
    })
}
