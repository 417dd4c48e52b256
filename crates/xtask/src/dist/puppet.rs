//! The Puppet module, as a tarball and unpacked for r10k. It carries the binary and the extension.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::build::Builder;
use super::{gem, stage};
use crate::process;
use crate::task::Result;

const NAME: &str = concat!("calicogen-calicogen-", env!("CARGO_PKG_VERSION"));

pub(super) fn build(builder: &Builder, out: &Path) -> Result {
    let module = out.join(NAME);
    // The copy follows the module's link to the gem's code, since `puppet module install` drops links.
    stage::sources("puppet", &module)?;
    fs::remove_dir_all(module.join("spec"))?;
    gem::add_extension(builder, &module.join("lib/puppet_x/calicogen/gem"))?;
    let binaries = module.join("files").join(stage::platform());
    stage::copy(&builder.binary()?, &binaries.join("calicogen"))?;

    let gzip = match builder.profile {
        "dev" => "gzip -1",
        _ => "gzip",
    };
    process::output(
        Command::new("tar")
            .current_dir(out)
            .args(["--create", "--format=ustar", "--owner=0", "--group=0"])
            .args(["--mode=go+rX", "--use-compress-program", gzip])
            .args(["--file", &format!("{NAME}.tar.gz"), NAME]),
    )?;
    Ok(())
}
