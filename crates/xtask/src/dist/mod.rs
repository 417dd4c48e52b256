//! `cargo xtask dist`: every package, in one folder.

mod build;
mod collection;
mod gem;
mod puppet;
mod stage;
mod tools;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::task::{Result, root};
use build::Builder;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Build without optimisation, for tests
    #[arg(long)]
    debug: bool,
    /// Build only these packages, and leave the others as they are
    #[arg(long, value_delimiter = ',', value_name = "PACKAGE")]
    only: Vec<Package>,
    /// Where to write [default: dist, or target/dist-debug with --debug]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Package {
    Binary,
    Wheel,
    Collection,
    Gem,
    Puppet,
}

impl Package {
    /// Writes this package into `out`, an empty folder.
    fn build(self, builder: &Builder, out: &Path) -> Result {
        match self {
            Self::Binary => stage::copy(&builder.binary()?, &out.join("calicogen")),
            Self::Wheel => wheel::build(builder, out),
            Self::Collection => collection::build(builder, out),
            Self::Gem => gem::build(builder, out),
            Self::Puppet => puppet::build(builder, out),
        }
    }
}

pub(crate) fn run(args: &Args) -> Result {
    let builder = Builder::new(args.debug)?;
    let dist = match &args.out_dir {
        Some(folder) => std::path::absolute(folder)?,
        None if args.debug => builder.target_dir.join("dist-debug"),
        None => root().join("dist"),
    };
    fs::create_dir_all(&dist)?;

    for package in Package::value_variants() {
        if args.only.is_empty() || args.only.contains(package) {
            // Built aside, so that a failure leaves the last good package in place.
            let out = tempfile::tempdir_in(&dist)?;
            package.build(&builder, out.path())?;
            stage::publish(out.path(), &dist)?;
        }
    }
    Ok(())
}
