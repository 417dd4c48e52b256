//! Maintainers tasks.

fn main() {}
