"""docs/bundles.md, followed with local stand-ins for the internet."""

import json
import re
import shlex
import shutil
from functools import partial

from bundles import crd, names
from support.cases import documents
from support.machine import ROOT, need, run
from support.manual import example

PAGE = "docs/bundles.md"
manual = partial(example, PAGE)


def test_the_first_commands(work, cluster, upstream):
    shutil.copytree(ROOT / "examples", work.folder / "examples")
    change_folder, *commands = [shlex.split(line) for line in manual("sh", "cd ").splitlines()]
    folder = work.folder / change_folder[1]
    shutil.copy(cluster.kubeconfig, folder / "admin.conf")
    env = {"CALICOGEN_CACHE_DIR": work.cache, "CALICOGEN_OFFLINE": 1}
    for _, *arguments in commands:
        mirror = ["--source", upstream] if arguments[1] in ("lock", "diff") else []
        status = 1 if arguments[1] == "diff" else 0
        done = work.calicogen(*arguments, *mirror, cwd=folder, env=env, status=status)
        if arguments[1] == "diff":
            for part in manual("text", "Loses data").split("  ...\n"):
                assert part in done.stdout
    assert (folder / "out" / "backups.platform.example.org.yaml").is_file()
    assert cluster.items("platform.example.org/v1", "Backup") == []


def test_giant_swarms_layout_builds(work, site, upstream):
    need("helm", "kustomize")
    flux = [crd("kustomizations", "kustomize.toolkit.fluxcd.io")]
    chart = {"apiVersion": "v2", "name": "flux-app", "version": "1.6.0"}
    work.write("flux-app/Chart.yaml", chart)
    template = "{{ if .Values.crds.install }}\n" + json.dumps(flux[0]) + "\n{{ end }}\n"
    work.write("flux-app/templates/crds.yaml", template)
    (site.root / "charts").mkdir()
    work.publish(work.folder / "flux-app", site.root / "charts")
    own = [crd(plural, "application.giantswarm.io") for plural in ("apps", "catalogs")]
    for definition in own:
        path = f"/application/v0.6.2/{definition['spec']['names']['plural']}.yaml"
        site.routes[path] = json.dumps(definition).encode()
    work.write("crds.yml", manual("yaml", "flux-app").replace("https://example.org", site.url))
    work.lock("--source", upstream)
    site.stop()

    def built(target):
        work.build("--target", target, "--out-dir", target)
        return run("kustomize", "build", work.folder / target).stdout

    def named(definitions):
        return [definition["metadata"]["name"] for definition in definitions]

    (from_chart,) = documents(built("flux-app"))
    assert from_chart["metadata"]["labels"] == {"app.kubernetes.io/version": "2.6.4"}
    assert names(built("giantswarm")) == named(own)
    assert names(built("bootstrap")) == named(own + flux)
    assert {*named(own + flux), "installations.operator.tigera.io"} < set(names(built("all")))


def test_the_exceptions_apply(work, upstream):
    work.write("crds.yml", "sources: {}\n" + manual("yaml", "exceptions"))
    arguments = ("calico:3.31", "calico:3.32", "--source", upstream, "--spec", "crds.yml")
    found = json.loads(work.crds("diff", *arguments, "-o", "json", status=1).stdout)
    assert [change["path"] for change in found["excepted"]] == [None, None, ".spec.ipip"]


def test_the_table_of_effects_has_every_kind_of_change(work):
    work.spec({}, exceptions=[{"crd": "*", "change": "none"}])
    known = set(re.findall(r"`([a-z]+_[a-z_]+)`", work.lock(status=1).stderr))
    table = (ROOT / PAGE).read_text().split("| effect | changes |")[1].split("\n\n")[0]
    assert set(re.findall(r"`([a-z]+_[a-z_]+)`", table)) == known
