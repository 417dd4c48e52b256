//! `cargo xtask dist`: every package, in one folder.

mod build;
mod collection;
mod gem;
mod platform;
mod puppet;
mod stage;
mod tools;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::task::{Result, VERSION, root};
use build::Builder;
use platform::Platform;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Build without optimisation, for tests
    #[arg(long)]
    debug: bool,
    /// Build for Linux on these processors: amd64, arm64 [default: this machine]
    #[arg(long, value_delimiter = ',', value_parser = Platform::linux)]
    arch: Vec<Platform>,
    /// The URL that the module and the collection give as their source
    #[arg(long, value_name = "URL", value_parser = plain_url)]
    repository: Option<String>,
    /// Build only these packages, and leave the others as they are
    #[arg(long, value_delimiter = ',', value_name = "PACKAGE")]
    only: Vec<Package>,
    /// Where to write [default: dist, or target/dist-debug with --debug]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

/// The URL is published, and it is written between quotes in YAML and JSON with no escaping.
fn plain_url(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || ":/._~-".contains(c));
    is_plain.then(|| text.to_owned()).ok_or("give a URL with no user, password, query or special character")
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Package {
    Binary,
    Wheel,
    Collection,
    Gem,
    Puppet,
    Source,
}

impl Package {
    /// Writes this package into `out`, an empty folder.
    fn build(self, builder: &Builder, out: &Path) -> Result {
        match self {
            Self::Binary => binaries(builder, out),
            Self::Wheel => wheel::build(builder, out),
            Self::Collection => collection::build(builder, out),
            Self::Gem => gem::build(builder, out),
            Self::Puppet => puppet::build(builder, out),
            Self::Source => source(builder, out),
        }
    }
}

/// The command for each platform. This machine's is also there as plain `calicogen`.
fn binaries(builder: &Builder, out: &Path) -> Result {
    for &platform in &builder.platforms {
        let binary = out.join(format!("calicogen-{VERSION}-{platform}"));
        stage::copy(&builder.binary(platform)?, &binary)?;
        if platform == Platform::HOST {
            fs::hard_link(binary, out.join("calicogen"))?;
        }
    }
    Ok(())
}

/// What cargo needs to build the workspace, for `cargo install --path` on any other platform.
fn source(builder: &Builder, out: &Path) -> Result {
    let (work, name) = (tempfile::tempdir()?, format!("calicogen-{VERSION}"));
    for part in ["Cargo.toml", "Cargo.lock", "LICENSE", "README.md", "bindings", "crates", "examples", "schemas"] {
        stage::copy(&root().join(part), &work.path().join(&name).join(part))?;
    }
    let tarball = out.join(format!("{name}-source.tar.gz"));
    stage::tarball(builder, work.path(), &[name], &tarball)
}

pub(crate) fn run(args: &Args) -> Result {
    let mut platforms = if args.arch.is_empty() { vec![Platform::HOST] } else { args.arch.clone() };
    platforms.sort();
    platforms.dedup();
    let builder = Builder::new(args.debug, platforms, args.repository.clone())?;
    let dist = match &args.out_dir {
        Some(folder) => std::path::absolute(folder)?,
        None if args.debug => builder.target_dir.join("dist-debug"),
        None => root().join("dist"),
    };
    fs::create_dir_all(&dist)?;

    for package in Package::value_variants() {
        if args.only.is_empty() || args.only.contains(package) {
            // Built in a folder of its own, so that a failure leaves the last good package in place.
            let out = tempfile::tempdir_in(&dist)?;
            package.build(&builder, out.path())?;
            stage::publish(out.path(), &dist)?;
        }
    }
    stage::write_checksums(&dist)
}
