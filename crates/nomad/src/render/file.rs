//! A rendered file, and the program that reads it.

use serde::Serialize;

pub(super) const HEADER: &str = "# Written by calicogen. Changes made here will be overwritten.\n";

/// One file of a host.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct File {
    /// The absolute path on the host.
    pub path: String,
    /// The whole text.
    pub content: String,
    /// Whether only root may read it, and no diff may show it.
    pub secret: bool,
    /// Who reads the file, and so must be told when it changes.
    pub reader: Reader,
}

/// The program that a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reader {
    /// The command `calicogen nomad up`, which reads the spec's copy.
    Calicogen,
    /// The Nomad agent.
    Nomad,
    /// systemd, which reads the service and the timer.
    Systemd,
    /// keepalived, which runs on an ingress host.
    Keepalived,
}

impl File {
    pub(super) fn new(path: impl Into<String>, content: String, reader: Reader) -> Self {
        Self { path: path.into(), content, secret: false, reader }
    }
}
