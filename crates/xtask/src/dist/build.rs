//! Compiling the binary and the two libraries.
//!
//! zig links them, against the symbols of an old glibc. For this machine's processor only that last step differs from
//! `cargo build --release`, so the compiled dependencies are shared with every other build. For another processor
//! zig also compiles the dependencies' C code.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::platform::Platform;
use super::tools::Tools;
use crate::process;
use crate::task::Result;

/// The oldest glibc that the packages run on: that of RHEL 8.
pub(super) const GLIBC: &str = "2.28";

pub(super) struct Builder {
    pub(super) target_dir: PathBuf,
    pub(super) tools: Tools,
    /// Whether to build without optimisation.
    pub(super) debug: bool,
    pub(super) platforms: Vec<Platform>,
    /// Where the packages say that their source is.
    pub(super) repository: Option<String>,
    binaries: RefCell<BTreeMap<Platform, PathBuf>>,
}

impl Builder {
    pub(super) fn new(debug: bool, platforms: Vec<Platform>, repository: Option<String>) -> Result<Self> {
        for target in platforms.iter().filter_map(|platform| platform.cross_target()) {
            let library = process::output(Command::new("rustc").args(["--print=target-libdir", "--target", &target]))?;
            if !Path::new(library.trim_end()).is_dir() {
                return Err(format!("Rust has no library for {target}: run `rustup target add {target}`").into());
            }
        }
        let target_dir = target_dir()?;
        let tools = Tools::find_or_install(&target_dir)?;
        Ok(Self { target_dir, tools, debug, platforms, repository, binaries: RefCell::default() })
    }

    /// Builds the command the first time that it is asked for, and returns its path.
    pub(super) fn binary(&self, platform: Platform) -> Result<PathBuf> {
        if let Some(binary) = self.binaries.borrow().get(&platform) {
            return Ok(binary.clone());
        }
        let binary = self.compile(platform, &["--package", "calicogen-cli", "--bin", "calicogen"])?;
        self.binaries.borrow_mut().insert(platform, binary.clone());
        Ok(binary)
    }

    /// Builds the one target that these cargo arguments select, and returns its path.
    pub(super) fn compile(&self, platform: Platform, selection: &[&str]) -> Result<PathBuf> {
        let mut cargo = process::cargo();
        cargo.args(["rustc", process::ARTIFACTS_AS_JSON]).args(selection);
        process::artifact(self.add_build_options(&mut cargo, platform)?)
    }

    /// Ends a command line of `cargo rustc` or `maturin build` with the profile, the target and the linker.
    pub(super) fn add_build_options<'a>(
        &self,
        command: &'a mut Command,
        platform: Platform,
    ) -> Result<&'a mut Command> {
        command.args(["--profile", if self.debug { "dev" } else { "release" }]);
        let mut for_rustc = vec![OsString::from("-Cstrip=symbols")];
        if platform.has_glibc() {
            let target = format!("{}-linux-gnu.{GLIBC}", platform.processor);
            let cc = self.zig(&format!("zig-cc-{target}"), &format!("cc -- -target {target}"))?;
            for_rustc.push_mut("-Clinker=".into()).push(&cc);
            if let Some(target) = platform.cross_target() {
                command.args(["--target", &target]);
                command.env(format!("CC_{}", target.replace('-', "_")), cc);
                command.env(format!("AR_{}", target.replace('-', "_")), self.zig("zig-ar", "ar --")?);
            }
        }
        Ok(command.arg("--").args(for_rustc))
    }

    /// Writes a script that runs one of zig's tools through maturin, which turns gcc's options into ones that zig knows.
    fn zig(&self, name: &str, tool: &str) -> Result<PathBuf> {
        let script = format!(
            "#!/bin/sh\n\
             export CARGO_ZIGBUILD_PYTHON_PATH={python}\n\
             export ZIG_GLOBAL_CACHE_DIR={cache} ZIG_LOCAL_CACHE_DIR={cache}\n\
             exec {maturin} zig {tool} \"$@\"\n",
            python = shell_word(&self.tools.path("python")),
            cache = shell_word(&self.target_dir.join("zig")),
            maturin = shell_word(&self.tools.path("maturin")),
        );
        let path = self.target_dir.join(name);
        fs::create_dir_all(&self.target_dir)?;
        fs::write(&path, script)?;
        process::output(Command::new("chmod").arg("+x").arg(&path))?;
        Ok(path)
    }
}

fn target_dir() -> Result<PathBuf> {
    let query = ["metadata", "--format-version", "1", "--no-deps"];
    let metadata: Value = serde_json::from_str(&process::output(process::cargo().args(query))?)?;
    let folder = metadata["target_directory"].as_str();
    Ok(folder.ok_or("cargo names no target folder")?.into())
}

fn shell_word(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
