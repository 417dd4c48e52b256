//! Turns the sections of an inventory into documents.

mod convert;
mod entry;
mod installation;
mod json_schema;
mod metadata;
mod pass_through;
mod ports;
mod renderer;
mod rules;
mod section;
mod sections;
mod selectors;
pub mod spelling;
mod unknown_key;

pub(crate) use entry::SKIPPED_WHEN_EMPTY;
pub use json_schema::json_schema;
pub(crate) use renderer::Defaults;
pub use section::{SECTIONS, Section};
pub(crate) use sections::render;
