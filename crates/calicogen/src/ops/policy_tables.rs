//! Each pod's rules.

use std::net::IpAddr;

use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::common::{Context, PolicySource, Result, written};
use crate::policy::Model;
use crate::policy::render::Format;
use crate::policy::tables::Tables;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..source")]
    pub source: PolicySource,
    pub nat_loopback: Option<IpAddr>,
    /// JSON, unless given.
    pub format: Option<Format>,
}

pub struct Answer {
    pub tables: Tables,
    format: Format,
    /// What the format cannot express of the tables, one sentence each.
    pub caveats: Vec<String>,
}

impl Serialize for Answer {
    /// Data for the format `json`, and `text` with its `caveats` for the others.
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let is_json = self.format == Format::Json;
        let result = written(is_json, |out| self.format.write(&self.tables, out)).map_err(S::Error::custom)?;
        if is_json { result } else { json!({"text": result, "caveats": self.caveats}) }.serialize(serializer)
    }
}

pub fn run(Request { source, nat_loopback, format }: Request, context: &mut Context) -> Result<Answer> {
    let state = source.state(context)?;
    context.stage("compiling");
    let (tables, format) = (Tables::compile(&Model::new(&state), nat_loopback), format.unwrap_or(Format::Json));
    context.retained.push(Box::new(state));
    Ok(Answer { caveats: format.caveats(&tables), tables, format })
}
