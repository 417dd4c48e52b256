//! Inventories and manifests as a request carries them.

use std::path::PathBuf;

use calicogen_core::codes::input::{INVALID_VALUE, LIMIT_EXCEEDED};
use calicogen_core::inventory::data::literal_block;
use calicogen_core::{Node, Source};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::fields::cause;
use crate::{Diagnostic, Inputs};

/// A field that holds the user's data. What is wrong with that is a diagnostic, and no error of the request.
#[derive(Debug, Clone)]
pub struct Data(pub(crate) Result<Node, Box<Diagnostic>>);

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(field: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(field).map(Self::from)
    }
}

impl From<&RawValue> for Data {
    fn from(json: &RawValue) -> Self {
        Self(serde_json::from_str(json.get()).map_err(|error| match cause(&error) {
            cause if cause.contains("recursion limit") => {
                Diagnostic::new(&LIMIT_EXCEEDED, "lists and maps nest more than 128 deep").into()
            }
            cause => Diagnostic::new(&INVALID_VALUE, cause).into(),
        }))
    }
}

impl Data {
    /// Adds an inventory, a manifest, YAML text, or a list of those. Diagnostics name a text after its `field`, unless it
    /// stands in one of the `data_files`.
    pub(crate) fn add_to(&self, inputs: &mut Inputs, field: &str, data_files: &[Source]) {
        let data = match &self.0 {
            Ok(data) => data,
            Err(refusal) => return inputs.add_refusal(Diagnostic::clone(refusal)),
        };
        for (index, item) in data.as_list().unwrap_or(std::slice::from_ref(data)).iter().enumerate() {
            let name = if data.as_list().is_some() { format!("<{field}[{index}]>") } else { format!("<{field}>") };
            match item.as_str() {
                _ if let Some((name, text)) = literal_block(data_files, item) => inputs.add_file(name, text.into()),
                Some(text) => inputs.add_file(&name, text.into()),
                None if item.is_null() => inputs.add_file(&name, Vec::new()),
                None => inputs.add_data(item.clone()),
            }
        }
    }
}

/// The CLI names files, and the protocol carries their content.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Data")]
pub enum Input {
    Paths(Vec<PathBuf>),
    Data(Data),
}

impl From<Data> for Input {
    fn from(data: Data) -> Self {
        Self::Data(data)
    }
}

impl Input {
    /// Files, folders, or `-` for standard input. Without any there is no input.
    pub fn of_paths(paths: Vec<PathBuf>) -> Option<Self> {
        (!paths.is_empty()).then_some(Self::Paths(paths))
    }

    pub(crate) fn reads_stdin(&self) -> bool {
        self.paths().iter().any(|path| path.as_os_str() == "-")
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        match self {
            Self::Paths(paths) => paths,
            Self::Data(_) => &[],
        }
    }
}
