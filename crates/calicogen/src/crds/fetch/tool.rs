//! Runs helm, kustomize and git, for a bounded time.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use calicogen_bundle::spec::without_secrets;
use tempfile::TempDir;

use super::Fetch;
use crate::crds::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(5);
/// How many of the last lines of a tool's complaint are shown.
const LINES_SHOWN: usize = 6;

impl Fetch<'_> {
    /// What the command prints.
    pub(super) fn run_tool(&self, command: Command) -> Result<Vec<u8>> {
        Ok(self.run_tool_for_both_streams(command)?.0)
    }

    /// Its standard output and its standard error.
    pub(super) fn run_tool_for_both_streams(&self, mut command: Command) -> Result<(Vec<u8>, Vec<u8>)> {
        let program = command.get_program().to_string_lossy().into_owned();
        command.envs(crate::download::proxy::variables_for_tools());
        let message = match capture(&mut command) {
            Ok((status, stdout, stderr)) if status.success() => return Ok((stdout, stderr)),
            Ok((status, _, stderr)) if stderr.is_empty() => format!("{program} failed ({status})"),
            Ok((_, _, stderr)) => format!("{program} failed: {}", complaint(&stderr)),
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

pub(super) fn is_installed(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}

/// Output goes to files, which unlike pipes cannot fill up while this thread watches the clock.
fn capture(command: &mut Command) -> io::Result<(ExitStatus, Vec<u8>, Vec<u8>)> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let started = Instant::now();
    while started.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok((status, contents(stdout)?, contents(stderr)?));
        }
        thread::sleep(POLL);
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("it did not finish within {} s", TIME_LIMIT.as_secs())))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The end of what a tool said, on one line, with every URL stripped of its secrets.
fn complaint(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let words = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter().flat_map(|line| line.split_whitespace());
    let public = |word: &str| if word.contains("://") { without_secrets(word) } else { word.to_owned() };
    words.map(public).collect::<Vec<_>>().join(" ")
}
