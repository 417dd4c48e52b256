"""The site of docs/runbooks.md on its control-plane node, and a shell to type into."""

import sys
from dataclasses import dataclass

import yaml

from pages import INDEX, steps
from support.puppet import Node


@dataclass(frozen=True)
class Tool:
    """Where Puppet's or Ansible's site keeps its settings, and how their keys start."""

    name: str
    data_file: str
    prefix: str


PUPPET = Tool("puppet", "data/calico.yaml", "calicogen::install::")
ANSIBLE = Tool("ansible", "group_vars/all/calico.yml", "calicogen_")
# Each block gets a new shell, with the variables, functions and folder that the last one left.
_SHELL = """
exec 2>&1
[ ! -f "$0" ] || . "$0"
trap '{ export -p; declare -p $(compgen -v | grep ^[a-z]) PWD; declare -f; echo cd \\"\\$PWD\\"; } >"$0"' EXIT
set -e -o pipefail
"""
_GIT = {"user": "name = test\nemail = test@example.com", "init": "defaultBranch = main"}


def merged(old, new):
    """Maps merge deeply, and anything else replaces what was there."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: merged(old.get(key), value) for key, value in new.items()}


def patched(data, old, new):
    """`data` after a diff from `old` to `new`. In those, a key alone stands for all that it holds."""
    left, new = dict(data), new or {}
    for key, value in old.items():
        assert key in left, f"the data has no `{key}`"
        if isinstance(value, dict):
            replacement = new.get(key) if isinstance(new.get(key), dict) else {}
            left[key] = patched(left[key], value, replacement)
        else:
            assert value in (None, left[key]), f"`{key}` is {left[key]} in the data"
        if key not in new and not (isinstance(value, dict) and left[key]):
            del left[key]
    return merged(left, _without_nulls(new))


class Checkout:
    """A git repository in `folder`. What commands write to /etc, /usr/local and /opt is `node`'s."""

    def __init__(self, tool, folder, modules, env):
        self.tool = tool
        self.folder = folder / "site"
        self.folder.mkdir()
        self.node = Node(folder / "node", modules)
        self._state = folder / "shell"
        self.env = env | {
            "ANSIBLE_PYTHON_INTERPRETER": sys.executable,
            "ANSIBLE_CALLBACKS_ENABLED": None,
            "GIT_CONFIG_GLOBAL": "/etc/gitconfig",
            "KUBECACHEDIR": folder / "kubectl",
            "PRE_COMMIT_HOME": folder / "pre-commit",
            "PYTHONDONTWRITEBYTECODE": None,
            "XDG_CONFIG_HOME": folder / "config",
        }
        for step in steps(INDEX, tool.name):
            self.type(step)

    def configure(self):
        """Write the node's own settings for Puppet and git."""
        settings = (self.node.confdir / "puppet.conf").read_text()
        settings += f"basemodulepath = {self.node.modules}\ncolor = false\n"
        self.node.write("/etc/puppet/puppet.conf", settings)
        self.node.write("/etc/gitconfig", "".join(f"[{k}]\n{v}\n" for k, v in _GIT.items()))

    def sh(self, commands, status=0):
        """Type commands, which stop at the first that fails. Returns the finished process."""
        __tracebackhide__ = True
        shell = ("bash", "-c", _SHELL + commands, self._state)
        return self.node.run(*shell, cwd=self.folder, env=self.env, status=status)

    def write(self, name, text):
        """Write a file of the repository."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    @property
    def data(self):
        """The Hiera data or the variables."""
        return yaml.safe_load((self.folder / self.tool.data_file).read_text())

    def set(self, **parameters):
        """Merge values into the class's parameters or the role's variables, named without prefix."""
        self._save(merged(self.data, {self.tool.prefix + k: v for k, v in parameters.items()}))

    def type(self, step):
        """Do what a block says, and check what it shows. Returns what was printed."""
        __tracebackhide__ = True
        if step.language == "sh":
            done = self.sh(step.text, status=None)
            said = f"{step.place}\n{step.text}--- status {done.returncode}\n{done.stdout[-8000:]}"
            assert (done.returncode != 0) == step.fails, said
            assert not step.missing_from(done.stdout), said
            return done.stdout
        if step.file:
            self.write(step.file, step.text)
        elif step.language == "yaml":
            self._save(merged(self.data, self._as_data(step.text)))
        else:
            lines = step.text.splitlines(keepends=True)
            old, new = (
                self._as_data("".join(line[1:] for line in lines if line[0] != other))
                for other in "+-"
            )
            self._save(patched(self.data, old, new))
        return ""

    def _as_data(self, text):
        """A block as keys of the data file."""
        block = yaml.safe_load(text) or {}
        if not any(key.startswith("calicogen") for key in block):
            return {f"{self.tool.prefix}inventory": block}
        return {key: value for key, value in block.items() if key.startswith(self.tool.prefix)}

    def _save(self, data):
        self.write(self.tool.data_file, yaml.safe_dump(data, sort_keys=False))


def _without_nulls(data):
    if not isinstance(data, dict):
        return data
    return {key: _without_nulls(value) for key, value in data.items() if value is not None}
