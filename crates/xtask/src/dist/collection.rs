//! The Ansible collection. It carries the binary of every platform, so it works without the wheel and on bare targets.

use std::path::Path;
use std::process::Command;

use super::build::Builder;
use super::stage;
use crate::task::Result;

pub(super) fn build(builder: &Builder, out: &Path) -> Result {
    let work = tempfile::tempdir()?;
    let collection = work.path().join("collection");
    stage::sources(builder, "ansible", &collection)?;
    stage::binaries(builder, &collection.join("bin"))?;

    // Its stderr is taken too, because Ansible refuses to start on a non-blocking one.
    let done = Command::new(builder.tools.path("ansible-galaxy"))
        .env("ANSIBLE_HOME", work.path().join("home"))
        .env("LC_ALL", "C.UTF-8")
        .args(["collection", "build", "--output-path"])
        .args([out, &collection])
        .output()?;
    if !done.status.success() {
        let reason = String::from_utf8_lossy(&done.stderr);
        return Err(format!("ansible-galaxy failed: {reason}").into());
    }
    Ok(())
}
