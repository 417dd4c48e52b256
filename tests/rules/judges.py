"""The two sides of the differential test."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from support.apiserver import CRDS
from support.machine import wait_for

BATCH = 500


def without_descriptions(schema):
    """The same schema, far smaller. A property that is named `description` is a map, and stays."""
    if isinstance(schema, dict):
        return {
            key: without_descriptions(value)
            for key, value in schema.items()
            if not (key == "description" and isinstance(value, str))
        }
    return [without_descriptions(item) for item in schema] if isinstance(schema, list) else schema


def as_kubectl_sends(manifest):
    """kubectl writes `1450.0` as `1450`. Sent as it is, such a number fails any CEL rule that reads it."""

    def number(text):
        return int(float(text)) if float(text).is_integer() else float(text)

    return json.loads(json.dumps(manifest), parse_float=number)


class RealCrds:
    """A release's CRDs on a real API server, in a group of their own so that releases can share it."""

    def __init__(self, server, release, crds):
        self.server = server
        self.group = f"v{release.replace('.', '-')}.example.com"
        self.specs = {}
        for kind, crd in crds.items():
            spec = self.specs[kind] = {**without_descriptions(crd["spec"]), "group": self.group}
            metadata = {"name": f"{spec['names']['plural']}.{self.group}"}
            server.request("POST", CRDS, {**crd, "metadata": metadata, "spec": spec}).json()
        for kind, spec in self.specs.items():
            wait_for(kind, partial(server.serves, spec))

    def refusal(self, manifest):
        """Why the server refuses to create a manifest, or None."""
        api_version = f"{self.group}/{self.specs[manifest['kind']]['versions'][0]['name']}"
        sent = as_kubectl_sends({**manifest, "apiVersion": api_version})
        response = self.server.create(sent, dry_run=True)
        assert response.status in (201, 400, 422), response.body
        return None if response.ok else response.body["message"]

    def refusals(self, manifests):
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(self.refusal, manifests))


def errors_of_each(calicogen, manifests, *flags):
    """For each manifest, the errors that `validate` finds in it. They go in batches, one a line."""
    errors = [[] for _ in manifests]
    for start in range(0, len(manifests), BATCH):
        stream = "".join(f"--- {json.dumps(each)}\n" for each in manifests[start : start + BATCH])
        for found in calicogen.diagnostics("-", *flags, stdin=stream):
            if found["severity"] == "error":
                errors[start + found["line"] - 1].append(found)
    return errors
