"""Git repositories that hold a kustomize base."""

from support.machine import need, run


class Repository:
    """A clone whose commits are published on the site."""

    def __init__(self, work, site, name, object_format="sha1"):
        need("git", "kustomize")
        self.work, self.name, self.bare = work, name, site.root / f"{name}.git"
        self.url = f"{site.url}/{name}.git"
        (work.folder / name).mkdir()
        self.git("init", "--initial-branch", "main", "--object-format", object_format)
        self.git("init", "--bare", "-b", "main", "--object-format", object_format, self.bare)

    def git(self, *arguments):
        author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        return run("git", *author, *arguments, cwd=self.work.folder / self.name).stdout.strip()

    def release(self, resources, folder=".", **files):
        """Publish a commit with a kustomization of `resources`, and return its hash."""
        for name, content in {"kustomization": {"resources": resources}, **files}.items():
            self.work.write(f"{self.name}/{folder}/{name}.yaml", content)
        self.git("add", ".")
        self.git("commit", "--message", "Release")
        self.git("push", self.bare, "main")
        self.git("--git-dir", self.bare, "update-server-info")
        return self.git("rev-parse", "HEAD")

    def add_submodule(self, other, path, url):
        self.git("-c", "protocol.file.allow=always", "submodule", "add", other.bare, path)
        self.git("config", "--file", ".gitmodules", f"submodule.{path}.url", url)
