//! The one document of a section such as `installation`, for Puppet's functions of those names.

use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::render::SECTIONS;
use calicogen_core::{Data as Tree, Entry, Node, Span};
use serde::Deserialize;

use super::common::{Checks, Context, Data, Error, Result, Used};
use crate::{Diagnostic, Provenance};

#[derive(Debug, Deserialize)]
pub struct Request {
    /// `inventory` is optional, and may add the version, the cluster's facts and `checks`.
    #[serde(rename = "..checks")]
    pub checks: Checks,
    pub section: String,
    /// What would stand under the section's key in an inventory.
    pub settings: Option<Data>,
}

pub type Answer = Option<serde_json::Value>;

pub fn run(Request { checks, section: key, settings }: Request, context: &mut Context) -> Result<Answer> {
    let section = SECTIONS.iter().find(|section| section.key == key && section.kind.has_single_section());
    let section = section.ok_or_else(|| Error::Usage(format!("`{key}` is not a section that renders one resource")))?;
    let settings = settings.map_or(Ok(Tree::Bool(true).into()), |Data(settings)| settings);
    let settings = settings.map_err(|refusal| *refusal)?;
    if settings.as_bool() == Some(false) {
        return Err(Diagnostic::new(&INVALID_VALUE, "`false` renders nothing").into());
    }
    let entry = Entry { key: key.into(), plain_key: false, key_span: Span::default(), value: settings };
    let (mut inputs, reading) = checks.read()?;
    inputs.add_data(Node::from(Tree::Map([entry].into())));
    let checked = context.record_valid(reading, crate::check(inputs, &checks.overrides()), Used::Outputs)?;
    let rendered = checked.project.of_kind(section.kind).find(|document| document.provenance == Provenance::Rendered);
    Ok(rendered.map(|document| document.value.clone()))
}
