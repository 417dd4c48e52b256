//! The Ruby gems, one for each platform. Each carries the binary, and this machine's also the extension for its Ruby.

use std::env;
use std::path::Path;
use std::process::Command;

use super::build::Builder;
use super::platform::Platform;
use super::stage;
use crate::process;
use crate::task::{Result, root};

/// `gem build` for a gem that is compiled already. Its arguments are the output folder and, optionally, the platform.
const PACK: &str = "spec = Gem::Specification.load('calicogen.gemspec')
                    spec.extensions = []
                    spec.platform = ARGV[1] || Gem::Platform::CURRENT
                    Gem::Package.build(spec, false, false, File.join(ARGV[0], spec.file_name))";

pub(super) fn build(builder: &Builder, out: &Path) -> Result {
    for &platform in &builder.platforms {
        let work = tempfile::tempdir()?;
        let gem = work.path();
        stage::sources(builder, "bindings/ruby", gem)?;
        stage::copy(&builder.binary(platform)?, &gem.join("libexec/calicogen"))?;
        let mut pack = ruby();
        pack.current_dir(gem).args(["-rrubygems/package", "-e", PACK]).arg(out);
        if platform == Platform::HOST {
            add_extension(builder, &gem.join("lib/calicogen"))?;
        } else {
            pack.arg(format!("{}-linux", platform.processor));
        }
        process::output(&mut pack)?;
    }
    Ok(())
}

/// Builds the extension into `folder`, under this Ruby's version. It needs that Ruby's headers, so it is built for no
/// other platform.
pub(super) fn add_extension(builder: &Builder, folder: &Path) -> Result {
    let script = "require 'calicogen/native'; print Calicogen::Native::RELATIVE_PATH";
    let path = process::output(ruby().arg("-I").arg(root().join("bindings/ruby/lib")).args(["-e", script]))?;
    let extension = builder.compile(Platform::HOST, &["--package", "calicogen-ruby", "--lib"])?;
    stage::copy(&extension, &folder.join(path))
}

/// The Ruby that rb-sys builds for.
fn ruby() -> Command {
    Command::new(env::var_os("RUBY").unwrap_or_else(|| "ruby".into()))
}
