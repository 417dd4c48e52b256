//! Calico's label selectors: parsing, printing and evaluation.
//!
//! ```
//! use calicogen_core::selector::Selector;
//!
//! let selector: Selector = "app == 'web' && !has(canary)".parse()?;
//! assert!(selector.matches(&|key| (key == "app").then_some("web")));
//! # Ok::<(), calicogen_core::selector::SelectorError>(())
//! ```

mod display;
mod error;
mod parser;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

pub use error::SelectorError;
pub use tokens::{MAX_DEPTH, MAX_KEY_LENGTH, is_valid_key, quote_for};
pub use tree::{Operator, Selector};
