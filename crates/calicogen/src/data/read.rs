//! Reads one data file.

use std::path::Path;

use calicogen_core::inventory::data::File;

use super::error::Result;
use crate::load;

pub(crate) fn file(path: &Path) -> Result<File> {
    Ok(File { name: load::name_of(path.strip_prefix(".").unwrap_or(path)), bytes: load::bytes(path)? })
}
