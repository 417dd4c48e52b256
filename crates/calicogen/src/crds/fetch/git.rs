//! A kustomize base in a git repository, pinned by commit.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use calicogen_bundle::{Crd, Fetched, rules};
use calicogen_core::secret;

use super::kustomize::kustomization_in;
use super::source::Fetch;
use super::tool::scratch;
use crate::crds::{Error, Result};

const SHA256_DIGITS: usize = 64;
/// How an entry of git's index starts that stands for a submodule.
const SUBMODULE_MODE: &str = "160000 ";

/// A temporary clone.
struct Checkout<'a> {
    fetch: &'a Fetch<'a>,
    folder: &'a Path,
    repository: &'a str,
}

impl Fetch<'_> {
    pub(super) fn git_base(&self, repository: &str, revision: &str, path: &str) -> Result<Fetched> {
        let revision = self.pins.and_then(|pins| pins.version.as_deref()).unwrap_or(revision);
        self.cached_or(|| {
            let (commit, crds) = self.build_revision(repository, revision, path)?;
            self.finish(crds, Some(commit), Vec::new())
        })
    }

    /// The commit that `revision` names, and the CRDs of the base in it.
    pub(super) fn build_revision(&self, repository: &str, revision: &str, path: &str) -> Result<(String, Vec<Crd>)> {
        let shown = secret::strip_url(repository);
        let local = self.folder.join(repository).canonicalize().map(|path| path.to_string_lossy().into_owned());
        if local.is_err() {
            self.need_network(&format!("{shown} at {revision}"))?;
        }
        let folder = scratch()?;
        let checkout =
            Checkout { fetch: self, folder: folder.path(), repository: local.as_deref().unwrap_or(repository) };
        let commit = checkout.check_out(revision)?;
        if is_commit(revision) && commit != revision {
            let message = format!("{revision} in {shown} is no commit, but a name for {commit}");
            return Err(self.source.fault(&rules::WRONG_DIGEST, message).into());
        }
        let build = || {
            let base = folder.path().join(path);
            if kustomization_in(&base).is_none() {
                return Err(self.unavailable(format!("{shown} has no kustomization.yaml in `{path}` at {revision}")));
            }
            self.build_base(&base)
        };
        // Submodules are fetched only for a base that needs them. Others may be large, private or gone.
        let crds = match build() {
            Err(_) if folder.path().join(".gitmodules").is_file() => {
                let failures = checkout.check_out_submodules()?;
                build().or_else(|error| Error::gather(failures.into_iter().chain([error]).map(Err)))
            }
            built => built,
        }?;
        Ok((commit, crds))
    }
}

impl Checkout<'_> {
    fn check_out(&self, revision: &str) -> Result<String> {
        self.git(&["init", "--quiet", &format!("--object-format={}", self.object_format(revision)?)])?;
        self.name_origin()?;
        let wanted = if self.git(&["fetch", "--quiet", "--depth=1", "--", "origin", revision]).is_ok() {
            "FETCH_HEAD"
        } else {
            // Some servers give neither shallow clones nor a commit by its id.
            self.git(&["fetch", "--quiet", "--tags", "--", "origin", "+refs/heads/*:refs/remotes/*"])?;
            revision
        };
        let missing = |_| self.fetch.unavailable(format!("{} has no `{revision}`", secret::strip_url(self.repository)));
        let commit = self.git(&["rev-parse", "--verify", "--end-of-options", &format!("{wanted}^{{commit}}")]);
        let commit = commit.map_err(missing)?;
        self.git(&["checkout", "--quiet", "--detach", &commit])?;
        Ok(commit)
    }

    /// A clone must hash as its origin does, which shows in the length of the origin's ids.
    fn object_format(&self, revision: &str) -> Result<&'static str> {
        let id = if is_commit(revision) {
            revision.to_owned()
        } else {
            // `--git-dir` keeps git from reading a repository that lies around the temporary folder.
            let mut git = self.command();
            git.env("CALICOGEN_GIT_URL", self.repository).arg("--config-env=remote.origin.url=CALICOGEN_GIT_URL");
            git.args(["--git-dir=none", "ls-remote", "--", "origin"]);
            String::from_utf8_lossy(&self.fetch.run_tool(git)?.stdout).split('\t').next().unwrap_or_default().to_owned()
        };
        Ok(if id.len() == SHA256_DIGITS { "sha256" } else { "sha1" })
    }

    /// The URL may hold a token, so it goes into the private clone's file rather than onto a command line.
    fn name_origin(&self) -> Result<()> {
        let path = self.folder.join(".git/config");
        let url = self.repository.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let append = |mut config: File| writeln!(config, "[remote \"origin\"]\n\turl = \"{url}\"");
        File::options().append(true).open(&path).and_then(append).map_err(|cause| Error::cannot("write", &path, cause))
    }

    /// Checks out each submodule at the commit that the repository pins, and returns why some could not be had.
    fn check_out_submodules(&self) -> Result<Vec<Error>> {
        let index = self.git(&["ls-files", "--stage", "-z"])?;
        let paths = index.split('\0').filter_map(|entry| Some(entry.strip_prefix(SUBMODULE_MODE)?.split_once('\t')?.1));
        let update = |path: &str| {
            let mut git = self.command();
            // git keeps a repository from naming folders on this machine. One that lies here itself may.
            if self.repository.starts_with("file://") || Path::new(self.repository).is_absolute() {
                git.args(["-c", "protocol.file.allow=always"]);
            }
            if self.fetch.downloader.is_offline() {
                git.env("GIT_ALLOW_PROTOCOL", "file");
            }
            git.args(["--literal-pathspecs", "submodule", "--quiet", "update", "--init", "--recursive", "--", path]);
            self.fetch.run_tool(git).err()
        };
        Ok(paths.filter_map(update).collect())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = self.command();
        git.args(arguments);
        Ok(String::from_utf8_lossy(&self.fetch.run_tool(git)?.stdout).trim().to_owned())
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(self.folder);
        git.args(["-c", "core.autocrlf=false", "-c", "core.hooksPath=/dev/null"]).env("GIT_TERMINAL_PROMPT", "0");
        // Inside a commit hook these point at the user's own repository.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"] {
            git.env_remove(variable);
        }
        git
    }
}

fn is_commit(revision: &str) -> bool {
    revision.len() >= 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}
