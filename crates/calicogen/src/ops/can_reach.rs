//! Whether one connection is allowed, and why.

use serde::Deserialize;
use std::num::NonZeroU16;

use super::common::fields::parsed;
use super::common::{Context, Error, PolicySource, Result};
use crate::net::Family;
use crate::policy::Model;
use crate::policy::reach::{Oracle, Question, Target, Trace};
use crate::policy::sets::Traffic;

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "..source")]
    pub source: PolicySource,
    #[serde(deserialize_with = "parsed")]
    pub from: Target,
    #[serde(deserialize_with = "parsed")]
    pub to: Target,
    #[serde(deserialize_with = "parsed")]
    pub port: Traffic,
    pub source_port: Option<NonZeroU16>,
    /// 4 or 6, where both ends have both families.
    pub ip_version: Option<i64>,
}

pub type Answer = Trace;

pub fn run(
    Request { source, from, to, port, source_port, ip_version }: Request,
    context: &mut Context,
) -> Result<Answer> {
    let unknown = || Error::Usage("the request's `ip_version` is neither 4 nor 6".to_owned());
    let family = ip_version.map(|version| Family::from_version(version).ok_or_else(unknown)).transpose()?;
    Target::parse_source(&from.to_string()).map_err(|error| Error::Usage(error.to_string()))?;
    let (state, source_port) = (source.state(context)?, source_port.map(u16::from));
    context.stage("resolving selectors");
    let answer = Oracle::new(&Model::new(&state)).trace(&Question { from, to, port, source_port, family });
    context.retained.push(Box::new(state));
    Ok(answer?)
}
