//! The policies that allow some observed flows, and no more.

use serde::Deserialize;

use super::common::{Context, Error, FlowsInput, PolicySource, Result};
use crate::policy::State;
pub use crate::policy::flows::Suggestion as Answer;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// It may be empty.
    #[serde(rename = "..source")]
    pub source: PolicySource,
    pub flows: Option<FlowsInput>,
    pub namespaces: Vec<String>,
    pub enforce: bool,
}

pub fn run(Request { source, flows, namespaces, enforce }: Request, context: &mut Context) -> Result<Answer> {
    let flows = flows.ok_or(Error::Missing("flows"))?;
    if flows.reads_stdin() && source.reads_stdin() {
        return Err(Error::Usage("standard input cannot hold both the flows and an input".to_owned()));
    }
    let state = match source.state(context) {
        Err(Error::Missing("inventory")) => State::default(),
        state => state?,
    };
    let flows = flows.read(context)?;
    context.stage("writing policies");
    Ok(Answer::new(&flows, state, &namespaces, !enforce)?)
}
