//! The Python wheels, one for each platform.

use std::path::Path;
use std::process::Command;

use super::build::{Builder, GLIBC};
use crate::process;
use crate::task::{Result, root};

pub(super) fn build(builder: &Builder, out: &Path) -> Result {
    for &platform in &builder.platforms {
        let mut maturin = Command::new(builder.tools.path("maturin"));
        process::forget_this_package(&mut maturin);
        maturin.current_dir(root().join("bindings/python")).args(["build", "--out"]).arg(out);
        if platform.cross_target().is_none() {
            maturin.arg("--interpreter").arg(builder.tools.path("python"));
        }
        if platform.has_glibc() {
            // maturin refuses the tag if the library needs a newer symbol.
            let tag = format!("manylinux_{}", GLIBC.replace('.', "_"));
            maturin.args(["--compatibility", &tag, "--auditwheel", "check"]);
        }
        if builder.debug {
            maturin.args(["--compression-method", "stored"]);
        }
        process::output(builder.add_build_options(&mut maturin, platform)?)?;
    }
    Ok(())
}
