//! `calicogen call`: the door for Puppet Server, and wherever an extension cannot load.

use std::path::Path;

use calicogen::{load, protocol};

use crate::{Outcome, Status, terminal};

pub(super) fn run() -> Outcome {
    let answer = protocol::call_bytes(&load::bytes(Path::new("-"))?);
    terminal::print(&(answer + "\n"))?;
    Ok(Status::Clean)
}
