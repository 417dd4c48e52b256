//! A request's fields, and the ones that most operations share.

use std::collections::BTreeMap;

use calicogen_core::codes::input;
use calicogen_core::{Data, Node};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{Failure, PROTOCOL};
use crate::{Checked, Diagnostic, Inputs, Overrides, rules};

/// A parsed request. Each field stays text until an operation asks for it.
#[derive(Debug)]
pub struct Request<'a> {
    op: String,
    fields: BTreeMap<String, &'a RawValue>,
}

impl<'a> Request<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, Failure> {
        if text.trim().is_empty() {
            return Err("the request is empty".into());
        }
        let not_an_object = |error: serde_json::Error| {
            // A type error quotes the value, which may be a secret.
            if error.is_data() {
                "the request is not a JSON object".to_owned()
            } else {
                format!("the request is not JSON: {error}")
            }
        };
        let mut request = Self { op: String::new(), fields: serde_json::from_str(text).map_err(not_an_object)? };
        let protocol: u64 = request.require("protocol")?;
        if protocol != PROTOCOL {
            let version = crate::VERSION;
            return Err(
                format!("the request is for protocol {protocol}, and calicogen {version} speaks {PROTOCOL}").into()
            );
        }
        request.op = request.require("op")?;
        Ok(request)
    }

    /// The name of the operation.
    pub fn op(&self) -> &str {
        &self.op
    }

    /// A field, unless it is absent or null.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Failure> {
        let Some(raw) = self.fields.get(name) else { return Ok(None) };
        serde_json::from_str(raw.get())
            .map_err(|error| format!("the request's `{name}` is unusable: {}", cause(&error)).into())
    }

    /// Whether a field is there and not null.
    pub fn has(&self, name: &str) -> bool {
        self.fields.get(name).is_some_and(|raw| raw.get() != "null")
    }

    /// The names of the fields that are there and not null.
    pub(super) fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str).filter(|name| self.has(name))
    }

    /// A field that must be there.
    pub fn require<T: DeserializeOwned>(&self, name: &str) -> Result<T, Failure> {
        self.get(name)?.ok_or_else(|| format!("the request has no `{name}`").into())
    }

    /// A field that is false unless it is given.
    pub fn flag(&self, name: &str) -> Result<bool, Failure> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// The texts that must stay out of messages.
    pub fn secrets(&self) -> Result<Vec<String>, Failure> {
        let secrets =
            self.get::<Vec<String>>("secrets").map_err(|_| "the request's `secrets` is not a list of texts")?;
        let mut secrets = secrets.unwrap_or_default();
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(secrets)
    }

    /// A field that holds the user's data. A fault in that is a diagnostic, and no failure of the request.
    pub fn data(&self, name: &str) -> Option<Result<Node, Diagnostic>> {
        let refusal = |error: serde_json::Error| match cause(&error) {
            cause if cause.contains("recursion limit") => {
                Diagnostic::new(&input::LIMIT_EXCEEDED, "lists and maps nest more than 128 deep")
            }
            cause => Diagnostic::new(&input::INVALID_VALUE, cause),
        };
        let raw = self.fields.get(name).filter(|raw| raw.get() != "null")?;
        Some(serde_json::from_str(raw.get()).map_err(refusal))
    }

    /// The inputs under `name`: an inventory, a manifest, YAML text, or a list of those. Absent, there are none.
    pub fn inputs(&self, name: &str) -> Inputs {
        let mut inputs = Inputs::default();
        match self.data(name) {
            Some(Ok(data)) => return inputs_of(name, &data),
            Some(Err(refusal)) => inputs.add_refusal(refusal),
            None => {}
        }
        inputs
    }

    /// `release`, `ignore`, `name` and `allow`.
    pub fn overrides(&self) -> Result<Overrides, Failure> {
        let ignore: Vec<String> = self.get("ignore")?.unwrap_or_default();
        Ok(Overrides {
            version: self.get::<String>("release")?.map(|release| release.parse()).transpose()?,
            ignore: ignore.iter().map(|code| rules::ignorable(code)).collect::<Result<_, _>>()?,
            name: self.get("name")?,
            allow: self.get("allow")?.unwrap_or_default(),
            ..Overrides::default()
        })
    }

    /// Reads, renders and checks `inventory`, which must be there.
    pub fn checked(&self) -> Result<Checked, Failure> {
        if !self.has("inventory") {
            return Err("the request has no `inventory`".into());
        }
        Ok(crate::check(self.inputs("inventory"), &self.overrides()?))
    }
}

/// The inputs in the data of the field `name`.
pub(super) fn inputs_of(name: &str, data: &Node) -> Inputs {
    let mut inputs = Inputs::default();
    let items = data.as_list().unwrap_or(std::slice::from_ref(data));
    for (index, item) in items.iter().enumerate() {
        let label = if data.as_list().is_some() { format!("<{name}[{index}]>") } else { format!("<{name}>") };
        match &item.data {
            Data::Text(text) => inputs.add_file(&label, text.as_bytes().to_vec()),
            Data::Null => inputs.add_file(&label, Vec::new()),
            _ => inputs.add_data(item.clone()),
        }
    }
    inputs
}

/// The error without its position, which is one in a text that the user never saw.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned()
}
