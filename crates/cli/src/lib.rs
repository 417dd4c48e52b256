//! The calicogen command.
