//! From flows to the policies that allow them and no more.

mod dns;
mod groups;
mod notes;
mod policies;
mod rules;

pub use notes::Note;
pub use policies::Suggestion;
