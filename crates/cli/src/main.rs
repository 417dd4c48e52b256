//! The `calicogen` binary.

fn main() {}
