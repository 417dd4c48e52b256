//! Calico releases and version numbers.

use std::fmt;
use std::str::FromStr;

/// A supported minor release of Calico 3. Releases order by age.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u32);

#[expect(missing_docs, reason = "each constant is named after its release")]
impl Release {
    pub const V3_29: Self = Self(29);
    pub const V3_30: Self = Self(30);
    pub const V3_31: Self = Self(31);
    pub const V3_32: Self = Self(32);
    pub const V3_33: Self = Self(33);
}

impl Release {
    /// The oldest supported release.
    pub const OLDEST: Self = Self::V3_29;
    /// The newest supported release, which the checks default to.
    pub const NEWEST: Self = Self::V3_33;
    /// The releases of calicogen 0.1.0. The array's length is public, so later ones are only in [`Release::supported`].
    pub const ALL: [Self; 5] = [Self::V3_29, Self::V3_30, Self::V3_31, Self::V3_32, Self::V3_33];

    /// Every supported release, oldest first.
    pub fn supported() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (Self::OLDEST.0..=Self::NEWEST.0).map(Self)
    }

    /// The 31 of 3.31.
    pub const fn minor(self) -> u32 {
        self.0
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "3.{}", self.0)
    }
}

/// An unbroken run of releases.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Releases {
    /// The oldest of the run.
    pub first: Release,
    /// The newest of the run.
    pub last: Release,
}

impl Releases {
    /// Every supported release.
    pub const ALL: Self = Self::between(Release::OLDEST, Release::NEWEST);

    /// `first` and every later release.
    pub const fn since(first: Release) -> Self {
        Self::between(first, Release::NEWEST)
    }

    /// `last` and every earlier release.
    pub const fn until(last: Release) -> Self {
        Self::between(Release::OLDEST, last)
    }

    /// From `first` to `last`, both included.
    pub const fn between(first: Release, last: Release) -> Self {
        Self { first, last }
    }

    /// Whether the run includes `release`.
    pub fn contains(self, release: Release) -> bool {
        (self.first..=self.last).contains(&release)
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { self.first.fmt(f) } else { write!(f, "{} to {}", self.first, self.last) }
    }
}

/// A Calico version as a user names it: `3.31`, `3.31.2` or `v3.31.2`. It may be newer than any supported release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The 31 of 3.31.2.
    pub minor: u32,
    /// The 2 of 3.31.2, if it was given.
    pub patch: Option<u32>,
}

/// Why a text is no usable Calico version.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum VersionError {
    /// The text is not of the form `3.MINOR` or `3.MINOR.PATCH`.
    #[error("`{0}` is not a Calico version such as 3.31, 3.31.2 or v3.31.2")]
    Malformed(String),
    /// The version is older than every supported release.
    #[error("Calico {0} is older than the oldest supported release, {oldest}", oldest = Release::OLDEST)]
    TooOld(String),
}

impl Version {
    /// The release whose schema and rules apply: its own, or the nearest that is supported.
    pub fn release(self) -> Release {
        Release(self.minor).clamp(Release::OLDEST, Release::NEWEST)
    }

    /// Whether this version is newer than every supported release.
    pub fn is_unknown(self) -> bool {
        self.minor > Release::NEWEST.0
    }

    /// Whether this version is older than every supported release.
    pub fn is_too_old(self) -> bool {
        self.minor < Release::OLDEST.0
    }

    /// Like `parse`, and takes a version that is too old as well. That one can be checked against, and not installed.
    pub fn parse_any(text: &str) -> Result<Self, VersionError> {
        let number = |part: &str| part.bytes().all(|b| b.is_ascii_digit()).then(|| part.parse::<u32>().ok()).flatten();
        let parts: Option<Vec<u32>> = text.strip_prefix('v').unwrap_or(text).split('.').map(number).collect();
        match parts.as_deref() {
            Some(&[3, minor]) => Ok(Self { minor, patch: None }),
            Some(&[3, minor, patch]) => Ok(Self { minor, patch: Some(patch) }),
            _ => Err(VersionError::Malformed(text.to_owned())),
        }
    }

    /// This version, unless it is too old.
    pub fn supported(self) -> Result<Self, VersionError> {
        if self.is_too_old() { Err(VersionError::TooOld(self.to_string())) } else { Ok(self) }
    }
}

impl From<Release> for Version {
    fn from(release: Release) -> Self {
        Self { minor: release.0, patch: None }
    }
}

impl FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        Self::parse_any(text)?.supported()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "3.{}", self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling() {
        assert_eq!("3.31".parse(), Ok(Version { minor: 31, patch: None }));
        assert_eq!("v3.31.2".parse(), Ok(Version { minor: 31, patch: Some(2) }));
        assert_eq!("3.3".parse::<Version>(), Err(VersionError::TooOld("3.3".into())));
        for text in ["", "3", "3.+31", "4.31", "3.31.2.1", "latest"] {
            assert_eq!(text.parse::<Version>(), Err(VersionError::Malformed(text.into())));
        }
    }

    #[test]
    fn a_newer_version_is_checked_as_the_newest() {
        let version = Version { minor: 99, patch: None };
        assert!(version.is_unknown());
        assert_eq!(version.release(), Release::NEWEST);
    }
}
