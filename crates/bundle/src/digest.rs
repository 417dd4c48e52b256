//! The digests that a lock records.

/// The sha256 of `bytes`, as a lock file writes it.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest(bytes))
}
