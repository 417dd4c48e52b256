//! Writes files so that a reader sees the old content or the new, and never a part.

mod staging;
mod write;

pub use staging::Access;
pub use write::{
    File, WriteError, check_paths, folder_of, holds, replace, replace_below, replace_together, write, write_all,
    write_private,
};
