//! The syntax of values that Calico hands to Go's standard library.

mod duration;
mod regex;

pub use duration::{DurationError, parse_duration};
pub use regex::{RegexError, check_regex, translate_regex};
