//! The Python wheel.

use std::path::Path;
use std::process::Command;

use super::build::{Builder, GLIBC};
use crate::process;
use crate::task::{Result, root};

pub(super) fn build(builder: &Builder, out: &Path) -> Result {
    let mut maturin = Command::new(builder.tools.path("maturin"));
    process::forget_this_package(&mut maturin);
    maturin
        .current_dir(root().join("bindings/python"))
        .args(["build", "--profile", builder.profile, "--interpreter"])
        .arg(builder.tools.path("python"))
        .arg("--out")
        .arg(out);
    if builder.is_portable() {
        // maturin refuses the tag if the library needs a newer symbol.
        let tag = format!("manylinux_{}", GLIBC.replace('.', "_"));
        maturin.args(["--compatibility", &tag, "--auditwheel", "check"]);
    }
    if builder.profile == "dev" {
        maturin.args(["--compression-method", "stored"]);
    }
    process::output(maturin.args(builder.link_arguments()))?;
    Ok(())
}
