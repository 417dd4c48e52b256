//! What is wrong with a running cluster. It writes nothing.

use calicogen_cluster::{Health, PoolUsage};
use serde::{Deserialize, Serialize};

use super::common::fields::ignorable;
use super::common::{Connection, Context, Error, Result};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..connection")]
    pub connection: Connection,
    pub fail_above: Option<f64>,
    #[serde(deserialize_with = "ignorable")]
    pub ignore: Vec<String>,
}

/// The findings are the context's diagnostics.
#[derive(Debug, Serialize)]
pub struct Answer {
    pub pools: Vec<PoolUsage>,
    pub not_checked: Vec<String>,
}

pub fn run(Request { connection, fail_above, ignore }: Request, context: &mut Context) -> Result<Answer> {
    if let Some(limit) = fail_above.filter(|limit| !(0.0..=100.0).contains(limit)) {
        return Err(Error::Usage(format!("the limit on a pool's use is a percentage from 0 to 100, and not {limit}")));
    }
    let Health { diagnostics, pools, not_checked, .. } = connection.connect(context)?.doctor(fail_above, &ignore)?;
    context.diagnostics.extend(diagnostics);
    Ok(Answer { pools, not_checked })
}
