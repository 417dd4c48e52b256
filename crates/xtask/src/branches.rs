//! `cargo xtask branches`: the built Puppet module and collection as branches, which r10k and ansible-galaxy install.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process;
use crate::task::{Result, VERSION, root};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The git repository to push to: a URL or a folder
    repository: String,
    /// The folder that `cargo xtask dist` wrote [default: dist]
    #[arg(long, value_name = "DIR")]
    dist: Option<PathBuf>,
    /// The branch for the Puppet module
    #[arg(long, value_name = "BRANCH", default_value = "puppet-module")]
    puppet: String,
    /// The branch for the Ansible collection
    #[arg(long, value_name = "BRANCH", default_value = "ansible-collection")]
    ansible: String,
}

/// Commits each package on top of its branch, and pushes both branches or neither.
pub(crate) fn run(args: &Args) -> Result {
    let dist = args.dist.clone().unwrap_or_else(|| root().join("dist"));
    let scratch = tempfile::tempdir()?;
    let git = Git { folder: scratch.path().join("git"), remote: &args.repository };
    process::output(Command::new("git").args(["init", "--quiet", "--bare"]).arg(&git.folder))?;

    let mut updates = Vec::new();
    // The module's tarball has a folder at its top, and the collection's has none.
    for (package, branch, depth) in [("calicogen-calicogen", &args.puppet, 1), ("calicogen-calico", &args.ansible, 0)] {
        let (tarball, files) = (dist.join(format!("{package}-{VERSION}.tar.gz")), scratch.path().join(package));
        if !tarball.is_file() {
            return Err(format!("there is no {}: run `cargo xtask dist` first", tarball.display()).into());
        }
        fs::create_dir(&files)?;
        let mut tar = Command::new("tar");
        tar.args(["--extract", &format!("--strip-components={depth}"), "--file"]).arg(tarball);
        process::output(tar.arg("--directory").arg(&files))?;
        match git.commit(&files, branch, package)? {
            Some(commit) => updates.push(format!("{commit}:refs/heads/{branch}")),
            None => println!("{branch} is up to date"),
        }
    }
    if !updates.is_empty() {
        process::output(git.command().args(["push", "--atomic", "--", git.remote]).args(updates))?;
    }
    Ok(())
}

/// A scratch repository, so that the checkout gets no binaries among its objects.
struct Git<'a> {
    folder: PathBuf,
    remote: &'a str,
}

impl Git<'_> {
    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(&self.folder);
        git
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        Ok(process::output(self.command().args(arguments))?.trim().to_owned())
    }

    /// A commit that holds just `files` and follows the remote's `branch`, unless that holds them already.
    fn commit(&self, files: &Path, branch: &str, package: &str) -> Result<Option<String>> {
        let message = &format!("{package} {VERSION}");
        self.run(&["read-tree", "--empty"])?;
        process::output(self.command().current_dir(files).args(["--work-tree=.", "add", "--all", "--force"]))?;
        let (tree, reference) = (self.run(&["write-tree"])?, format!("refs/heads/{branch}"));
        if self.run(&["ls-remote", "--", self.remote, &reference])?.is_empty() {
            return self.run(&["commit-tree", &tree, "-m", message]).map(Some);
        }
        self.run(&["fetch", "--quiet", "--depth=1", "--", self.remote, &reference])?;
        // The commit replaces every file, so it must never go on a branch of sources.
        if !self.run(&["log", "-1", "--format=%s", "FETCH_HEAD"])?.starts_with(&format!("{package} ")) {
            return Err(format!("the last commit of {branch} is not one of this package: name another branch").into());
        }
        if self.run(&["rev-parse", "FETCH_HEAD^{tree}"])? == tree {
            return Ok(None);
        }
        self.run(&["commit-tree", &tree, "-p", "FETCH_HEAD", "-m", message]).map(Some)
    }
}
