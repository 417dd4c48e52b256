//! Files kept by their sha256.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::digest::Sha256;
use super::error::Error;
use crate::files::{self, Access};

/// A folder of files named by their sha256. Any number of processes may share it.
#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The cache in `root`, which is made on the first write.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// `$CALICOGEN_CACHE_DIR`, else `$XDG_CACHE_HOME/calicogen`, else `~/.cache/calicogen`.
    pub fn from_env() -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        if let Some(root) = variable("CALICOGEN_CACHE_DIR") {
            return Some(Self::at(root));
        }
        // The XDG specification says to ignore a relative path.
        let base = variable("XDG_CACHE_HOME").filter(|base| base.is_absolute());
        let base = base.or_else(|| env::home_dir().map(|home| home.join(".cache")))?;
        Some(Self::at(base.join("calicogen")))
    }

    /// The cache's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The file with this digest, if the cache has it. Its content is verified on every read.
    pub fn get(&self, digest: &Sha256) -> Result<Option<Vec<u8>>, Error> {
        let path = self.entries().join(digest.to_string());
        match fs::read(&path) {
            Ok(bytes) if Sha256::of(&bytes) == *digest => Ok(Some(bytes)),
            Ok(_) => Err(Error::DamagedCache { path }),
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            Err(cause) => Err(Error::Read { path, cause }),
        }
    }

    /// Keeps `bytes`, replacing a damaged entry, and returns their digest. A reader never sees half a file.
    pub fn put(&self, bytes: &[u8]) -> Result<Sha256, Error> {
        let digest = Sha256::of(bytes);
        if !matches!(self.get(&digest), Ok(Some(_))) {
            self.write(&digest, bytes).map_err(|cause| Error::WriteCache { path: self.root.clone(), cause })?;
        }
        Ok(digest)
    }

    fn entries(&self) -> PathBuf {
        self.root.join("sha256")
    }

    fn write(&self, digest: &Sha256, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(self.entries())?;
        // The umask decides the mode, so that a cache filled in one CI step can be read by another user in the next.
        files::replace(&self.entries().join(digest.to_string()), bytes, Access::Inherited)
    }
}
