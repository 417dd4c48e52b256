//! `calicogen call`: the door for Puppet Server, and wherever an extension cannot load.

use std::path::Path;

use calicogen::ops::common::Error;
use calicogen::{load, protocol};

use crate::outcome::{Outcome, Status};
use crate::terminal;

pub(super) fn run() -> Outcome {
    let request = load::bytes(Path::new("-")).map_err(Error::Read)?;
    terminal::print(&(protocol::call_bytes(&request) + "\n"))?;
    Ok(Status::Clean)
}
