//! One inventory of several, for Puppet's `calicogen::lookup`. Nothing is rendered or checked.

use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::inventory::data::layered;
use serde::Deserialize;

use super::common::{Context, Data, Result};
use crate::Diagnostic;

#[derive(Debug, Deserialize)]
pub struct Request {
    /// A list, the lowest level first. Each item is an inventory as a map, or a list of those.
    pub inventory: Data,
}

pub type Answer = serde_json::Value;

pub fn run(Request { inventory: Data(levels) }: Request, _: &mut Context) -> Result<Answer> {
    let levels = levels.map_err(|refusal| *refusal)?;
    let merged = layered(levels.as_list().unwrap_or(std::slice::from_ref(&levels)));
    Ok(merged.map_err(|(_, why)| Diagnostic::new(&INVALID_VALUE, why))?.to_value())
}
