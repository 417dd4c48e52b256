//! Writes tables as text, JSON or nftables rules.

mod format;
mod json;
mod nft;
mod text;

pub use format::{Format, Printer};
