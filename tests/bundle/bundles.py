"""Small CRDs, charts and specs for the tests of this suite."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import yaml

from support.cases import documents
from support.cli import Calicogen
from support.machine import need, run

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def spec_schema(**fields):
    """The schema of an object whose `spec` has these fields."""
    return {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}


# The schema that `version` has by default, less one field.
WITHOUT_COLOUR = spec_schema(size=NUMBER)


def version(name="v1", schema=None, *, served=True, storage=True, **more):
    schema = schema or spec_schema(size=NUMBER, colour=TEXT)
    return {
        "name": name,
        "served": served,
        "storage": storage,
        "schema": {"openAPIV3Schema": schema},
        **more,
    }


def crd(plural="widgets", group="example.org", *, schema=None, names=None, **spec):
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "names": {"plural": plural, "kind": plural[:-1].capitalize(), **(names or {})},
            "scope": "Cluster",
            "versions": [version(schema=schema)],
            **spec,
        },
    }


def instance(definition, spec=None, name="sample", api_version="v1", **more):
    """An object of the kind that a CRD defines."""
    return {
        "apiVersion": f"{definition['spec']['group']}/{api_version}",
        "kind": definition["spec"]["names"]["kind"],
        "metadata": {"name": name},
        **({} if spec is None else {"spec": spec}),
        **more,
    }


def stream(*objects):
    return yaml.safe_dump_all(objects, sort_keys=False).encode()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def names(text):
    return [document["metadata"]["name"] for document in documents(text)]


@dataclass
class Workspace:
    """A folder with a spec in it, and a cache of its own."""

    calicogen: Calicogen
    folder: Path
    cache: Path

    def write(self, name, *content):
        """Write text, bytes or objects to a file."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        first = content[0]
        if isinstance(first, str):
            first = first.encode()
        path.write_bytes(first if isinstance(first, bytes) else stream(*content))
        return path

    def spec(self, sources, **more):
        return self.write("crds.yml", {"sources": sources, **more})

    def crds(self, *arguments, env=None, **options):
        """Run `calicogen crds` in the folder."""
        __tracebackhide__ = True
        env = {"CALICOGEN_CACHE_DIR": self.cache, **(env or {})}
        return self.calicogen("crds", *arguments, cwd=self.folder, env=env, **options)

    def lock(self, *arguments, **options):
        return self.crds("lock", "crds.yml", *arguments, **options)

    def build(self, *arguments, **options):
        return self.crds("build", "crds.yml", *arguments, **options)

    def locked(self):
        return documents((self.folder / "crds.yml.lock").read_bytes())[0]

    def changes(self, old, new, *arguments):
        """What `crds diff` finds between two CRDs."""
        files = self.write("old.yaml", old), self.write("new.yaml", new)
        done = self.crds("diff", *files, "-o", "json", *arguments, status=None)
        changes = json.loads(done.stdout)["changes"]
        assert done.returncode == (1 if changes else 0), done.stderr
        return changes

    def chart(self, number="1.0.0", *, static, templated):
        """A chart with one CRD under crds/, and one under templates/ if a value asks for it."""
        root = f"charts/{number}/gear"
        self.write(f"{root}/Chart.yaml", {"apiVersion": "v2", "name": "gear", "version": number})
        self.write(f"{root}/values.yaml", {"extra": False})
        self.write(f"{root}/crds/static.yaml", static)
        template = b"{{- if .Values.extra }}\n" + stream(templated) + b"{{- end }}\n"
        self.write(f"{root}/templates/extra.yaml", template)
        secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: gear}\n"
        self.write(f"{root}/templates/key.yaml", secret + "stringData: {key: k{{ randAlpha 9 }}}\n")
        return self.folder / root

    def publish(self, chart, repository):
        """Package a chart into a Helm repository's folder."""
        need("helm")
        run("helm", "package", chart, "--destination", repository)
        run("helm", "repo", "index", repository)
