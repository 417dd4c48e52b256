//! Writes files so that a reader sees the old content or the new, and never a part.

#[cfg(feature = "cluster")]
pub(crate) use calicogen_host::files::write_private;
pub use calicogen_host::files::{File, WriteError, check_paths, write, write_all};
