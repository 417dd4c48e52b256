//! The Ruby gem. It carries the extension for one Ruby, and the binary for every other.

use std::env;
use std::path::Path;
use std::process::Command;

use super::build::Builder;
use super::stage;
use crate::process;
use crate::task::Result;

pub(super) fn build(builder: &Builder, out: &Path) -> Result {
    let work = tempfile::tempdir()?;
    let gem = work.path();
    stage::sources("bindings/ruby", gem)?;
    add_extension(builder, &gem.join("lib"))?;
    stage::copy(&builder.binary()?, &gem.join("libexec/calicogen"))?;

    // This is `gem build`, by the Ruby that the extension is for, and without guessing the file's name.
    let script = "spec = Gem::Specification.load('calicogen.gemspec')
                  Gem::Package.build(spec, false, false, File.join(ARGV[0], spec.file_name))";
    process::output(ruby().current_dir(gem).args(["-rrubygems/package", "-e", script]).arg(out))?;
    Ok(())
}

/// Builds the extension into a copy of the gem's `lib`, at the path where this Ruby looks for it.
pub(super) fn add_extension(builder: &Builder, lib: &Path) -> Result {
    let script = "require 'calicogen/native'; print Calicogen::Native::PATH";
    let path = process::output(ruby().arg("-I").arg(lib).args(["-e", script]))?;
    let extension = builder.compile(&["--package", "calicogen-ruby", "--lib"])?;
    stage::copy(&extension, Path::new(&path))
}

/// The Ruby that rb-sys builds for.
fn ruby() -> Command {
    Command::new(env::var_os("RUBY").unwrap_or_else(|| "ruby".into()))
}
