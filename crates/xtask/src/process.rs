//! Running other programs, with errors that name them.

use std::process::{Command, Stdio};

use crate::task::{Result, root};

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
    let text = String::from_utf8_lossy(&done.stdout).into_owned();
    if !done.status.success() {
        return Err(format!("{program} failed ({})", done.status).into());
    }
    Ok(text)
}
