"""What real operators left on a cluster, kept in tests/recorded/operator so that CI can replay it."""

import json
import os
from typing import Any

from support.apiserver import ApiServer, Manifest
from support.machine import ROOT

FOLDER = ROOT / "tests" / "recorded" / "operator"
OPERATOR_API = "operator.tigera.io/v1"
# The resource whose generation each TigeraStatus reports.
REPORTED_ON = {
    "calico": "Installation",
    "ippools": "Installation",
    "apiserver": "APIServer",
    "goldmane": "Goldmane",
    "whisker": "Whisker",
}
# What was written for the recordings of the operator's own defaults.
BARE_SPECS: dict[str, Manifest] = {
    "empty": {},
    "dual-stack": {
        "registry": "registry.example.com",
        "calicoNetwork": {"ipPools": [{"cidr": "10.48.0.0/16"}, {"cidr": "fd00:48::/64"}]},
    },
}
_METADATA = ("name", "labels", "annotations", "generation")


def record(name: str, *objects: Manifest) -> None:
    """With CALICOGEN_LAB_RECORD set, store these objects without their times and identifiers."""
    if os.environ.get("CALICOGEN_LAB_RECORD"):
        lines = (json.dumps(_timeless(each), sort_keys=True) + "\n" for each in objects)
        FOLDER.mkdir(parents=True, exist_ok=True)
        (FOLDER / f"{name}.jsonl").write_text("".join(lines))


def recorded(name: str, kind: str | None = None) -> list[Manifest]:
    """The objects of a recording, or those of one kind."""
    objects = map(json.loads, (FOLDER / f"{name}.jsonl").read_text().splitlines())
    return [each for each in objects if kind in (None, each["kind"])]


def reports(server: ApiServer) -> list[Manifest]:
    """The TigeraStatuses, and the resources that they report on."""
    statuses: list[Manifest] = server.items(OPERATOR_API, "TigeraStatus")
    kinds = {REPORTED_ON.get(status["metadata"]["name"]) for status in statuses}
    resources = (server.items(OPERATOR_API, kind) for kind in sorted(filter(None, kinds)))
    return [*(each for found in resources for each in found), *statuses]


def replay(server: ApiServer, name: str) -> None:
    """Make the cluster's operator resources and their statuses those of a recording."""
    for kind in {"TigeraStatus", *REPORTED_ON.values()}:
        server.request("DELETE", server.path(OPERATOR_API, kind)).json()
    objects = [each for each in recorded(name) if each["apiVersion"] == OPERATOR_API]
    generations = {each["kind"]: each["metadata"]["generation"] for each in objects}
    for each in objects:
        own_name = each["metadata"]["name"]
        manifest = {**each, "metadata": {"name": own_name}}
        # A new resource is at generation 1, so the reports on it are renumbered to match.
        for condition in each.get("status", {}).get("conditions", []):
            if each["kind"] == "TigeraStatus" and "observedGeneration" in condition:
                condition["observedGeneration"] += 1 - generations[REPORTED_ON[own_name]]
            condition["lastTransitionTime"] = "2026-01-01T00:00:00Z"
        server.apply(manifest, "operator")
        server.apply(manifest, "operator", "status")


def _timeless(live: Manifest) -> Manifest:
    kept: Any = json.loads(json.dumps(live))
    kept["metadata"] = {key: kept["metadata"][key] for key in _METADATA if key in kept["metadata"]}
    status = kept.get("status", {})
    status.pop("computed", None)
    if kept["kind"] != "TigeraStatus":
        status.pop("conditions", None)
    for condition in status.get("conditions", []):
        del condition["lastTransitionTime"]
    return dict(kept)
