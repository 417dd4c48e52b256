//! A request before it is known which operation it is for.

use serde::de::DeserializeOwned;

use super::fields::{FieldError, Fields};

/// The version of the protocol. Fields are added under one version; none is removed or changed.
pub const PROTOCOL: u64 = 1;

/// Why a request could not run. Any error converts into it with `?`.
pub type Failure = Box<dyn std::error::Error>;

/// A request whose fields are still text.
#[derive(Debug)]
pub struct Request<'a> {
    op: String,
    pub(super) fields: Fields<'a>,
}

impl<'a> Request<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, Failure> {
        let text = str::from_utf8(bytes).map_err(|_| "the request is not UTF-8")?;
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
        request.fields.retain(|_, json| json.get() != "null");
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
        let value = self.fields.get(name).map(|json| serde_json::from_str(json.get())).transpose();
        Ok(value.map_err(|error| FieldError::Unusable(name.to_owned(), error))?)
    }

    /// A field that must be there.
    pub fn require<T: DeserializeOwned>(&self, name: &str) -> Result<T, Failure> {
        Ok(self.get(name)?.ok_or_else(|| FieldError::Missing(name.to_owned()))?)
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
}
