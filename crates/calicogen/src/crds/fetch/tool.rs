//! Runs helm, kustomize and git, for a bounded time.

use std::env;
use std::process::{Command, Stdio};
use std::time::Duration;

use calicogen_core::secret;
use calicogen_host::download::variables_for_tools;
use calicogen_host::process::{self, Output, Stderr, is_installed};
use tempfile::TempDir;

use super::source::Fetch;
use crate::crds::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// How many of the last lines of a tool's complaint are shown.
const LINES_SHOWN: usize = 6;

impl Fetch<'_> {
    /// What the command prints, if it succeeds.
    pub(super) fn run_tool(&self, mut command: Command) -> Result<Output> {
        let program = command.get_program().to_string_lossy().into_owned();
        command.envs(variables_for_tools()).stdin(Stdio::null());
        let message = match process::run(command, TIME_LIMIT, Stderr::Capture) {
            Ok(output @ Output { status: Some(status), .. }) if status.success() => return Ok(output),
            Ok(Output { status: None, .. }) => format!("{program} did not finish within {} s", TIME_LIMIT.as_secs()),
            Ok(Output { status: Some(status), stderr, .. }) if stderr.is_empty() => {
                format!("{program} failed ({status})")
            }
            Ok(Output { stderr, .. }) => format!("{program} failed: {}", complaint(&stderr)),
            Err(_) if !is_installed(&program) => format!("this needs {program}, which is not on PATH"),
            Err(cause) => format!("cannot run {program}: {cause}"),
        };
        Err(self.unavailable(message))
    }
}

/// A private folder that is removed with the value.
pub(super) fn scratch() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("calicogen-").tempdir().map_err(|cause| Error::cannot("write to", &env::temp_dir(), cause))
}

/// The end of what a tool said, on one line, with every URL stripped of its secrets.
fn complaint(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let words = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter().flat_map(|line| line.split_whitespace());
    let public = |word: &str| if word.contains("://") { secret::strip_url(word) } else { word.to_owned() };
    words.map(public).collect::<Vec<_>>().join(" ")
}
