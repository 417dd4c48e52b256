//! Running other programs, with errors that name them.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::task::{Result, root};

/// The option of cargo that [`artifact`] needs.
pub(crate) const ARTIFACTS_AS_JSON: &str = "--message-format=json-render-diagnostics";

/// The cargo that runs this task, at the top of the checkout.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root());
    forget_this_package(&mut command);
    command
}

/// Takes away the variables by which `cargo run` describes xtask itself. Build scripts watch
/// them (ring's does), so they would cause rebuilds in any build that this task starts.
pub(crate) fn forget_this_package(command: &mut Command) {
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
}

/// Runs a command to its end and returns its standard output. Its errors go to ours.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let done = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    if !done.status.success() {
        return Err(format!("{program} failed ({})", done.status).into());
    }
    Ok(String::from_utf8(done.stdout).map_err(|_| format!("what {program} printed is not UTF-8"))?)
}

/// Runs a cargo command, and returns the file that it built last: that of the selected target.
pub(crate) fn artifact(cargo: &mut Command) -> Result<PathBuf> {
    let file = |line: &str| Some(serde_json::from_str::<Value>(line).ok()?["filenames"][0].as_str()?.into());
    let messages = output(cargo)?;
    Ok(messages.lines().rev().find_map(file).ok_or("cargo built nothing")?)
}
