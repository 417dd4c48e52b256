//! Reads one data file, and says why the data files could not be found.

use std::path::Path;

use calicogen_core::inventory::data::File;

use crate::load::{self, ReadError};

pub(super) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the hierarchy's pattern {0} is unusable: {1}")]
    Glob(String, &'static str),
    #[error("cannot run {0}, which comes with ansible-core: {1}")]
    NoAnsible(&'static str, std::io::Error),
    #[error("{0} failed: {1}")]
    Ansible(&'static str, String),
    #[error("the Ansible inventory has no host {0}{1}")]
    NoSuchHost(String, String),
}

pub(crate) fn file(path: &Path) -> Result<File> {
    Ok(File { name: load::name_of(path.strip_prefix(".").unwrap_or(path)), bytes: load::bytes(path)? })
}
