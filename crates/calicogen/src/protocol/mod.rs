//! The JSON that the Ruby extension, the wheel and `calicogen call` all carry, so that they cannot drift.
//!
//! A request is `{"protocol": 1, "op": OP, ...}`. The answer has `protocol`, `ok`, `result`, `diagnostics` and
//! `messages`. It also has `error` when the request could not run, and `passed_over` when some input was not used.

mod call;
mod fields;
mod operations;
mod released;
mod request;

pub use call::{call, call_bytes};
pub use operations::operations;
pub use released::{Answer, Outcome, Unfinished};
pub use request::{Failure, PROTOCOL, Request};
