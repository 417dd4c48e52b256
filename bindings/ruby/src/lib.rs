//! The Ruby extension: one method, which carries a JSON request to the library and its answer back.
//!
//! Conversion and the exception classes live in Ruby, where the command-line fallback shares them.

#![allow(missing_docs, reason = "`magnus::init` writes the entry point without a comment")]

use magnus::{Error, Ruby, function, prelude::*};

/// Answers one request. A panic, which Ruby could not rescue, comes back as an answer too.
fn call(request: String) -> String {
    calicogen::protocol::call(&request)
}

#[magnus::init(name = "calicogen_native")]
fn init(ruby: &Ruby) -> Result<(), Error> {
    let extension = ruby.define_module("Calicogen")?.define_module("Extension")?;
    extension.define_singleton_method("call", function!(call, 1))
}
