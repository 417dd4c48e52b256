//! `cargo xtask version`: the version number stands in Cargo.toml, and this copies it to the files that must repeat it.

use std::fs;
use std::path::Path;

use calicogen::files::File;

use crate::task::{Result, VERSION, root};
use crate::{generated, process};

/// A value in a file, found by the text before it on its line.
pub(crate) struct Field {
    /// From the top of the checkout.
    pub(crate) file: &'static str,
    pub(crate) before: &'static str,
}

const SOURCE: Field = Field { file: "Cargo.toml", before: "version = \"" };

/// Puppet, Ansible and Bundler also install from a clone, where they read these files as they are.
pub(crate) const COPIES: [Field; 4] = [
    Field { file: "ansible/galaxy.yml", before: "version: \"" },
    Field { file: "ansible/plugins/plugin_utils/controller.py", before: "VERSION = \"" },
    Field { file: "bindings/ruby/lib/calicogen/version.rb", before: "  VERSION = '" },
    Field { file: "puppet/metadata.json", before: "  \"version\": \"" },
];

impl Field {
    /// The text of `copy`, a copy of this field's file, with `value` in place of what is between the quotes.
    pub(crate) fn replaced(&self, copy: &Path, value: &str) -> Result<String> {
        let text = fs::read_to_string(copy).map_err(|error| format!("cannot read {}: {error}", copy.display()))?;
        let parts = text.split_once(&format!("\n{}", self.before));
        let parts = parts.and_then(|(head, rest)| Some((head, &rest[rest.find(['"', '\''])?..])));
        let (head, tail) =
            parts.ok_or_else(|| format!("{} has no line that starts with {}", self.file, self.before))?;
        Ok(format!("{head}\n{}{value}{tail}", self.before))
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The new version, such as 1.2.3 [default: the one in Cargo.toml]
    #[arg(value_parser = three_numbers)]
    version: Option<String>,
    /// Write nothing, and fail unless every file has this version
    #[arg(long)]
    check: bool,
}

/// RubyGems, pip and Cargo each spell a prerelease in their own way.
fn three_numbers(text: &str) -> Result<String, &'static str> {
    let is_number = |part: &str| part.parse::<u32>().is_ok_and(|number| number.to_string() == part);
    let is_valid = text.split('.').count() == 3 && text.split('.').all(is_number);
    is_valid.then(|| text.to_owned()).ok_or("a version is three numbers, such as 1.2.3")
}

pub(crate) fn run(args: &Args) -> Result {
    let version = args.version.as_deref().unwrap_or(VERSION);
    let mut files = Vec::new();
    for field in COPIES.iter().chain([&SOURCE]) {
        let content = field.replaced(&root().join(field.file), version)?;
        files.push(File { path: field.file.into(), content, secret: false });
    }
    generated::update(root(), &files, args.check, &format!("version {version}"))?;
    if !args.check {
        process::output(process::cargo().args(["update", "--quiet", "--workspace"]))?;
    }
    Ok(())
}

#[test]
fn every_copy_has_the_version_of_cargo_toml() {
    run(&Args { version: None, check: true }).unwrap();
    let stale = run(&Args { version: Some("99.0.0".into()), check: true }).unwrap_err().to_string();
    assert!(COPIES.iter().all(|field| stale.contains(field.file)), "{stale}");
}
