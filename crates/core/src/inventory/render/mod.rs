//! Turns the sections of an inventory into documents.

mod convert;
mod entry;
mod installation;
mod job;
mod json_schema;
mod metadata;
mod pass_through;
mod ports;
mod rules;
mod section;
mod sections;
mod selectors;
pub mod spelling;
mod unknown_key;

pub(crate) use entry::SKIPPED_WHEN_EMPTY;
pub(crate) use job::Defaults;
pub use json_schema::json_schema;
pub use section::{SECTIONS, Section};
pub(crate) use sections::render;
