"""The module `crds`, with the options that docs/bundles.md shows."""

import json

from support.ansible import FAILED
from support.cases import documents
from support.machine import ROOT
from support.manual import example

SPEC = "sources: {backups: {file: backups.json}}\ntargets: {bootstrap: [backups]}\n"
MODULE = "calicogen.calico.crds"


def test_crds_are_bootstrapped_and_guarded(ansible, cluster, calicogen, tmp_path):
    (crd,) = documents((ROOT / "examples/bundle/vendor/backups.yaml").read_bytes())
    name = crd["metadata"]["name"]
    for folder in (tmp_path / "old", tmp_path / "new"):
        folder.mkdir()
        (folder / "crds.yml").write_text(SPEC)
        (folder / "backups.json").write_text(json.dumps(crd))
        calicogen("crds", "lock", folder / "crds.yml")
        schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        schema["properties"]["spec"] = {"type": "object"}
    ((shown,),) = documents(example("docs/bundles.md", "yaml", MODULE))

    def task(title, revision, keywords=None, **options):
        spec = tmp_path / revision / "crds.yml"
        places = {"crds": str(spec), "kubeconfig": str(cluster.kubeconfig)}
        return {"name": title, MODULE: shown[MODULE] | places | options, **(keywords or {})}

    tasks = [
        task("check", "old", {"check_mode": True}),
        task("bootstrap", "old"),
        task("left alone", "new"),
        task("upgrade", "new", {"diff": True}, create_only=False, allow=["data-loss"]),
        task("again", "new", create_only=False),
        task("back", "old", create_only=False),
        task("guarded", "new", create_only=False),
    ]
    run = ansible.play(tasks, status=FAILED)
    assert [run[each["name"]]["changed"] for each in tasks] == [1, 1, 0, 1, 0, 1, 0]
    assert run["check"]["summary"] == f"would create {name}"
    assert run["bootstrap"]["summary"] == f"created {name}"
    assert ".spec.keepHours: the field is removed" in run["upgrade"]["diff"]["prepared"]
    assert {found["code"] for found in run["guarded"]["diagnostics"]} == {"guard-data-loss"}
