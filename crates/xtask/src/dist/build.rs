//! Compiling the binary and the two libraries.
//!
//! Only the last step, the link, differs from `cargo build --release`: zig does it, against the
//! symbols of an old glibc. So all three share their compiled dependencies with every other build.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::tools::Tools;
use crate::process;
use crate::task::Result;

/// The oldest glibc that the packages run on: that of RHEL 8.
pub(super) const GLIBC: &str = "2.28";

pub(super) struct Builder {
    pub(super) target_dir: PathBuf,
    pub(super) tools: Tools,
    /// Cargo's name for the profile.
    pub(super) profile: &'static str,
    /// Set for a build that is to run on [`GLIBC`].
    linker: Option<PathBuf>,
}

impl Builder {
    pub(super) fn new(debug: bool) -> Result<Self> {
        let target_dir = target_dir()?;
        let mut builder = Self {
            tools: Tools::find_or_install(&target_dir)?,
            profile: if debug { "dev" } else { "release" },
            linker: None,
            target_dir,
        };
        if cfg!(all(target_os = "linux", target_env = "gnu")) {
            builder.linker = Some(builder.write_linker()?);
        }
        Ok(builder)
    }

    /// Builds the command, and returns its path.
    pub(super) fn binary(&self) -> Result<PathBuf> {
        self.compile(&["--package", "calicogen-cli", "--bin", "calicogen"])
    }

    /// Builds the one target that these cargo arguments select, and returns its path.
    pub(super) fn compile(&self, selection: &[&str]) -> Result<PathBuf> {
        let messages = process::output(
            process::cargo()
                .args(["rustc", "--profile", self.profile])
                .args(["--message-format", "json-render-diagnostics"])
                .args(selection)
                .args(self.link_arguments()),
        )?;
        // The selected target is the last to be finished.
        let artifact = messages.lines().rev().find_map(|line| {
            let message: Value = serde_json::from_str(line).ok()?;
            message["filenames"][0].as_str().map(PathBuf::from)
        });
        Ok(artifact.ok_or("cargo built nothing")?)
    }

    /// Whether what is built runs on [`GLIBC`].
    pub(super) fn is_portable(&self) -> bool {
        self.linker.is_some()
    }

    /// The end of a `cargo rustc` or `maturin build` command line.
    pub(super) fn link_arguments(&self) -> Vec<OsString> {
        let mut arguments: Vec<OsString> = vec!["--".into(), "-Cstrip=symbols".into()];
        if let Some(linker) = &self.linker {
            arguments.push_mut("-Clinker=".into()).push(linker);
        }
        arguments
    }

    /// maturin's `zig cc` turns the options that rustc has for gcc into ones that zig knows.
    fn write_linker(&self) -> Result<PathBuf> {
        let target = format!("{}-linux-gnu.{GLIBC}", std::env::consts::ARCH);
        let script = format!(
            "#!/bin/sh\n\
             export CARGO_ZIGBUILD_PYTHON_PATH={python}\n\
             export ZIG_GLOBAL_CACHE_DIR={cache} ZIG_LOCAL_CACHE_DIR={cache}\n\
             exec {maturin} zig cc -- -target {target} \"$@\"\n",
            python = shell_word(&self.tools.path("python")),
            cache = shell_word(&self.target_dir.join("zig")),
            maturin = shell_word(&self.tools.path("maturin")),
        );
        let linker = self.target_dir.join(format!("link-{target}"));
        fs::create_dir_all(&self.target_dir)?;
        fs::write(&linker, script)?;
        process::output(std::process::Command::new("chmod").arg("+x").arg(&linker))?;
        Ok(linker)
    }
}

fn target_dir() -> Result<PathBuf> {
    let query = ["metadata", "--format-version", "1", "--no-deps"];
    let metadata: Value = serde_json::from_str(&process::output(process::cargo().args(query))?)?;
    let folder = metadata["target_directory"].as_str();
    Ok(folder.ok_or("cargo names no target folder")?.into())
}

fn shell_word(path: &std::path::Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
