//! Whisker's flows as a request carries them.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::context::Context;
use super::error::Result;
use crate::load::{ReadError, name_of};
use crate::policy::flows::Flows;

/// The CLI names a file, and the protocol carries its content: as text, or as the data that it holds.
#[derive(Debug, Clone)]
pub enum FlowsInput {
    /// `-` is standard input.
    Path(PathBuf),
    Text(String),
}

impl<'de> Deserialize<'de> for FlowsInput {
    fn deserialize<D: Deserializer<'de>>(field: D) -> std::result::Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(field)?.get();
        Ok(Self::Text(serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())))
    }
}

impl FlowsInput {
    pub(crate) fn reads_stdin(&self) -> bool {
        matches!(self, Self::Path(path) if path.as_os_str() == "-")
    }

    pub(crate) fn read(&self, context: &Context) -> Result<Flows> {
        context.stage("reading the flows");
        let (name, bytes): (_, Box<dyn io::Read>) = match self {
            Self::Text(text) => ("<flows>".to_owned(), Box::new(text.as_bytes())),
            Self::Path(path) if self.reads_stdin() => (name_of(path), Box::new(io::stdin().lock())),
            Self::Path(path) => {
                (name_of(path), Box::new(File::open(path).map_err(|source| ReadError { path: path.clone(), source })?))
            }
        };
        Ok(Flows::read(&name, bytes)?)
    }
}
