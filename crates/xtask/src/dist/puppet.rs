//! The Puppet module, unpacked and as two tarballs. It carries the binary of every platform, and the extension.

use std::fs;
use std::path::Path;

use super::build::Builder;
use super::platform::Platform;
use super::{gem, stage};
use crate::task::{Result, VERSION};

pub(super) fn build(builder: &Builder, out: &Path) -> Result {
    let name = format!("calicogen-calicogen-{VERSION}");
    let module = out.join(&name);
    // The copy follows the module's link to the gem's code, since `puppet module install` drops links.
    stage::sources(builder, "puppet", &module)?;
    fs::remove_dir_all(module.join("spec"))?;
    // Nothing that is compiled goes under lib/, which pluginsync sends to every agent.
    stage::binaries(builder, &module.join("files"))?;
    if builder.platforms.contains(&Platform::HOST) {
        gem::add_extension(builder, &module.join(format!("files/{}", Platform::HOST)))?;
    }
    // `puppet module install` and the Forge expect one folder at the top. r10k would keep that folder in the module.
    let (for_puppet, for_r10k) = (format!("{name}.tar.gz"), format!("calicogen-r10k-{VERSION}.tar.gz"));
    stage::tarball(builder, out, &[name], &out.join(for_puppet))?;
    stage::tarball(builder, &module, &stage::names(&module)?, &out.join(for_r10k))
}
