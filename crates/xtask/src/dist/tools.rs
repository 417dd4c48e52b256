//! The Python tools that packaging needs: maturin, zig and ansible-galaxy.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::process;
use crate::task::{Result, root};

const PACKAGES: [&str; 3] = ["maturin", "ziglang", "ansible-core"];

/// A virtual environment that has them.
pub(super) struct Tools {
    venv: PathBuf,
}

impl Tools {
    /// The tests' environment where it is up to date, and else one of our own in `target_dir`.
    pub(super) fn find_or_install(target_dir: &Path) -> Result<Self> {
        let pins = root().join("tests/setup/requirements.txt");
        let wanted = fs::read(&pins)?;
        // An environment gets its copy of the pins once everything is installed.
        let is_current =
            |venv: &PathBuf| fs::read(venv.join("requirements.txt")).is_ok_and(|installed| installed == wanted);
        if let Some(venv) = tests_venv().filter(is_current) {
            return Ok(Self { venv });
        }

        let own = Self { venv: target_dir.join("dist-tools") };
        if !is_current(&own.venv) {
            own.install(&pins)?;
        }
        Ok(own)
    }

    pub(super) fn path(&self, program: &str) -> PathBuf {
        self.venv.join("bin").join(program)
    }

    fn install(&self, pins: &Path) -> Result {
        let (names, place) = (PACKAGES.join(", "), self.venv.display());
        eprintln!("Installing {names} in {place}");
        process::output(Command::new("python3").args(["-m", "venv"]).arg(&self.venv))?;
        process::output(
            Command::new(self.path("pip"))
                .args(["install", "--quiet", "--disable-pip-version-check"])
                .args(PACKAGES)
                .arg("--constraint")
                .arg(pins),
        )?;
        fs::copy(pins, self.venv.join("requirements.txt"))?;
        Ok(())
    }
}

/// Where tests/setup/install puts it.
fn tests_venv() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let user_cache = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = variable("CALICOGEN_TEST_CACHE").or_else(|| Some(user_cache?.join("calicogen-tests")));
    Some(cache?.join("venv"))
}
