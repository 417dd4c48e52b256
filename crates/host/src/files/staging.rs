//! Temporary files that do not outlive an interrupted write.
//!
//! Ctrl-C and SIGTERM wait until the write has ended. What a harder end leaves, such as SIGKILL or a power cut, is
//! removed by the next write into that folder.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = ".calicogen-";
const SUFFIX: &str = ".tmp";
const RANDOM_LETTERS: usize = 12;

/// The owner and mode that a written file gets. An owner is kept as far as this user may give files away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Those of the file that it replaces. The umask decides the mode of a new file.
    Inherited,
    /// Those of the file that it replaces. Only this user may read a new file.
    InheritedOrPrivate,
    /// Like `InheritedOrPrivate`, but the write fails if the owner cannot be kept.
    InheritedOrFail,
    /// This user owns it and alone may read it.
    Private,
    /// This mode, and the owner of the file that it replaces.
    Mode(u32),
}

/// Lives as long as there are temporary files. Declare it before them, so that it is dropped after them.
pub(crate) struct Staging {
    /// A shared lock on the folder tells other processes that the temporary files there are in use.
    _lock: Option<fs::File>,
    #[cfg(unix)]
    _signals: DeferredSignals,
}

impl Staging {
    /// Begins a write into `folder`, and removes what earlier writes left there.
    pub(crate) fn begin(folder: &Path) -> Self {
        Self::begin_below(folder, [folder])
    }

    /// Begins a write into `folders`, which are `root` or lie below it.
    pub(crate) fn begin_below<'a>(root: &Path, folders: impl IntoIterator<Item = &'a Path>) -> Self {
        // They are listed first: if no write holds the lock afterwards, none of them is in use.
        let leftovers: Vec<PathBuf> = folders.into_iter().flat_map(temporary_files_in).collect();
        if !leftovers.is_empty() && fs::File::open(root).is_ok_and(|root| root.try_lock().is_ok()) {
            for path in leftovers {
                // One that belongs to another user does not stand in the way of this write.
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
        Self {
            _lock: fs::File::open(root).ok().filter(|root| root.try_lock_shared().is_ok()),
            #[cfg(unix)]
            _signals: DeferredSignals::begin(),
        }
    }

    /// A temporary folder in `folder`.
    pub(crate) fn subfolder(&self, folder: &Path) -> io::Result<TempDir> {
        builder().tempdir_in(folder)
    }

    /// A temporary file in `folder` that holds `content`, ready to be renamed to `target`.
    pub(crate) fn stage(
        &self,
        folder: &Path,
        target: &Path,
        content: &[u8],
        access: Access,
    ) -> io::Result<NamedTempFile> {
        let replaced = match fs::symlink_metadata(target) {
            Ok(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            existing => existing.ok().filter(|existing| existing.is_file() && access != Access::Private),
        };
        let mut builder = builder();
        #[cfg(unix)]
        if access == Access::Inherited && replaced.is_none() {
            // The umask narrows this, as it does for any new file.
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(content)?;
        #[cfg(unix)]
        set_access(file.as_file(), replaced, access)?;
        Ok(file)
    }
}

#[cfg(unix)]
fn set_access(file: &fs::File, replaced: Option<fs::Metadata>, access: Access) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    // A change of owner clears the set-user-ID bit, so it comes first.
    if let Some(replaced) = &replaced
        && let Err(refused) = fchown(file, Some(replaced.uid()), Some(replaced.gid()))
    {
        if access == Access::InheritedOrFail {
            return Err(refused);
        }
        let _ = fchown(file, None, Some(replaced.gid()));
    }
    match (access, replaced) {
        (Access::Mode(mode), _) => file.set_permissions(PermissionsExt::from_mode(mode)),
        (_, Some(replaced)) => file.set_permissions(replaced.permissions()),
        (_, None) => Ok(()),
    }
}

/// Makes temporary files and folders under names that a later write recognises.
fn builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_LETTERS).suffix(SUFFIX);
    builder
}

fn temporary_files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_temporary = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
        random.is_some_and(|random| random.len() == RANDOM_LETTERS)
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter(is_temporary).map(|entry| entry.path())
}

/// Blocks the signals that ask a process to end, in this thread. It sets no handler, since Ruby and Python own those.
#[cfg(unix)]
struct DeferredSignals {
    earlier_mask: libc::sigset_t,
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "neither the standard library nor rustix has safe access to the signal mask")]
impl DeferredSignals {
    fn begin() -> Self {
        // SAFETY: a sigset_t is plain data for which zeroes are valid, and each pointer is to a live local.
        unsafe {
            let (mut blocked, mut earlier_mask) = (std::mem::zeroed(), std::mem::zeroed());
            libc::sigemptyset(&raw mut blocked);
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
                libc::sigaddset(&raw mut blocked, signal);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, &raw const blocked, &raw mut earlier_mask);
            Self { earlier_mask }
        }
    }
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "neither the standard library nor rustix has safe access to the signal mask")]
impl Drop for DeferredSignals {
    fn drop(&mut self) {
        // SAFETY: the mask is the one that `begin` read, and the pointer for the old mask may be null.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.earlier_mask, std::ptr::null_mut()) };
    }
}
