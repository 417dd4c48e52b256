//! What is open to the internet, and what no policy protects.

use serde::{Deserialize, Serialize, Serializer};

use super::common::{Context, Error, PolicySource, Result};
use crate::policy::Model;
use crate::policy::map::Exposure;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..source")]
    pub source: PolicySource,
    pub namespaces: Vec<String>,
}

pub struct Answer(pub Exposure);

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.0.to_json().serialize(serializer)
    }
}

pub fn run(Request { source, namespaces }: Request, context: &mut Context) -> Result<Answer> {
    let state = source.state(context)?;
    // Three empty lists would say that all is well.
    if !state.has_workloads() {
        return Err(Error::NoWorkloads);
    }
    context.stage("mapping");
    let exposure = Exposure::new(&Model::new(&state), &namespaces);
    context.retained.push(Box::new(state));
    Ok(Answer(exposure?))
}
