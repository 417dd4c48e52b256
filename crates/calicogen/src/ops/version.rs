//! This calicogen's version.

use super::common::{Context, Result};

#[derive(Debug, serde::Deserialize)]
pub struct Request {}

pub type Answer = &'static str;

pub fn run(_: Request, _: &mut Context) -> Result<Answer> {
    Ok(crate::VERSION)
}
