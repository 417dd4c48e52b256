"""Values of the operator's Helm chart, alone and inside what hands them to Helm."""

import textwrap

import pytest
import yaml

from support.cases import documents, load

VALUES = """\
installation:
  calicoNetwork:
    ipPools:
      - cidr: fd12:ab::/56
        encapsulation: VXLAN
        natOutgoing: Enabled
"""
REFUSED = VALUES.replace("VXLAN", "IPIP")

FLUX = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: calico}\n"
ARGO = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: calico}\n"
CHART = "  chart: {spec: {chart: tigera-operator, version: v3.31.7}}\n"
SOURCE = "chart: tigera-operator\n    targetRevision: v3.31.7\n    helm:\n"

# The text before the values. They stand four spaces in from its last line.
HOLDERS = {
    "flux": f"{FLUX}spec:\n{CHART}  values:\n",
    "argo-text": f"{ARGO}spec:\n  source:\n    {SOURCE}      values: |\n",
    "argo-object": f"{ARGO}spec:\n  sources:\n  - {SOURCE}      valuesObject:\n",
    "cluster-api": "apiVersion: addons.cluster.x-k8s.io/v1alpha1\nkind: HelmChartProxy\n"
    "metadata: {name: calico}\nspec:\n  chartName: tigera-operator\n  valuesTemplate: |\n",
    "rke2": "apiVersion: helm.cattle.io/v1\nkind: HelmChartConfig\n"
    "metadata: {name: rke2-calico}\nspec:\n  valuesContent: |-\n",
    "config-map": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  values.yaml: |\n",
    "kustomize": "helmCharts:\n- name: tigera-operator\n  repo: https://charts.example\n"
    "  valuesInline:\n",
    "parent-chart": "tigera-operator:\n",
    "ansible": "- kubernetes.core.helm:\n    chart_ref: calico/tigera-operator\n    values:\n",
}


def held(holder, values):
    last = HOLDERS[holder].splitlines()[-1]
    return HOLDERS[holder] + textwrap.indent(values, " " * (len(last) - len(last.lstrip()) + 4))


@pytest.fixture
def check(calicogen, tmp_path):
    """The severity and code of each finding in a folder's file, and the text that it points at."""

    def check(text, *flags, name="calico.yaml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        lines = text.splitlines()
        return [
            (found["severity"], found["code"], lines[found["line"] - 1][found["column"] - 1 :])
            for found in calicogen.diagnostics(tmp_path, *flags)
        ]

    return check


def specs(calicogen, *arguments, **options):
    """By kind, what the inventory that `import` writes renders."""
    inventory = calicogen("import", *arguments, **options).stdout
    rendered = documents(calicogen("render", "-", stdin=inventory).stdout)
    return {each["kind"]: each.get("spec") or each.get("data") or {} for each in rendered}


@pytest.mark.parametrize("holder", HOLDERS)
def test_values_are_checked_at_their_own_lines_and_imported(calicogen, check, holder, tmp_path):
    assert ("error", "installation-pool-ipv6-ipip", "IPIP") in check(held(holder, REFUSED))
    assert check(held(holder, VALUES)) == []
    assert specs(calicogen, tmp_path)["Installation"]["calicoNetwork"]["ipPools"] == [
        {"cidr": "fd12:ab::/56", "encapsulation": "VXLAN", "natOutgoing": "Enabled"}
    ]


# What the chart writes and the operator would have filled in.
DEFAULTS = {"controlPlaneReplicas": 2, "nonPrivileged": "Disabled"}
DEFAULTS |= {"kubeletVolumePluginPath": "/var/lib/kubelet"}


def in_effect(made):
    return {
        kind: {key: value for key, value in spec.items() if value and DEFAULTS.get(key) != value}
        for kind, spec in made.items()
    }


@pytest.mark.parametrize("case", load("chart-values.jsonl"), ids=lambda case: case["name"])
def test_an_import_has_what_helm_made_of_the_values(calicogen, case):
    """`made` is from `helm template` on Calico's own chart of each release."""
    for release, made in case["made"].items():
        values = case["values"] + "calicoctl: {image: registry.example/ctl}\n"
        values += "" if "tigeraOperator" in values else "tigeraOperator: {registry: quay.io}\n"
        imported = specs(calicogen, "-", "--release", release, stdin=values)
        assert in_effect(imported) == in_effect(made), release


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ("calicoNetwork: {mtu: 1400}", "calicoNetwork"),
        ("mtu: 1400", "mtu"),
        ("instalation: {}", "instalation"),
        ("installation: {tigeraOperator: {}}", "tigeraOperator"),
        ("apiServer: {enabled: 'false'}", "'false'"),
        ("defaultFelixConfiguration: {bpfEnabled: false}", "defaultFelixConfiguration"),
        ("kubernetesServiceEndpoint: {hostname: api}", "hostname"),
    ],
)
def test_a_value_without_effect_is_a_warning(check, values, text):
    [(severity, code, found)] = check(held("flux", values))
    assert (severity, code) == ("warning", "unused-chart-value")
    assert found.startswith(text)


def test_parameters_are_laid_over_the_values(calicogen, check, tmp_path):
    text = held("argo-text", VALUES) + (
        "      parameters:\n"
        "      - {name: installation.calicoNetwork.mtu, value: '1400'}\n"
        "      - {name: whisker.enabled, value: 'false'}\n"
        "      - name: installation.calicoNetwork.ipPools[0].encapsulation\n"
        "        value: IPIP\n"
    )
    assert check(text) == [("error", "installation-pool-ipv6-ipip", "IPIP")]
    assert check(text.replace("IPIP", "None")) == []
    made = specs(calicogen, tmp_path)
    assert "Whisker" not in made
    assert made["Installation"]["calicoNetwork"] == {
        "mtu": 1400,
        "ipPools": [{"cidr": "fd12:ab::/56", "encapsulation": "None", "natOutgoing": "Enabled"}],
    }


def test_an_inventory_in_the_charts_spelling_is_still_an_inventory(calicogen):
    text = "version: '3.31'\n" + VALUES
    assert calicogen("validate", "-", stdin=text, status=1).stderr == (
        calicogen("render", "-", stdin=text, status=1).stderr
    )


def test_the_charts_version_is_the_release(check):
    values = held("flux", "whisker: {enabled: true}")
    assert check(values) == []
    assert [code for _, code, _ in check(values.replace("v3.31.7", "v3.26.1"))] == [
        "older-release",
        "unused-chart-value",
    ]
    assert check(values.replace("v3.31.7", "v3.26.1"), "--release", "3.31") == []


def test_a_copy_of_the_charts_own_values_names_its_version(check):
    values = "tigeraOperator: {}\nkubeletVolumePluginPath: None\ncalicoctl: {tag: v3.30.2}\n"
    assert check(values) == []
    assert check(values.replace("3.30", "3.31"))[0][1] == "unused-chart-value"


def test_another_charts_values_are_not_ours(check):
    other = held("flux", "installation:\n  mode: Fast\n").replace("tigera-operator", "other")
    assert check(other) == []


TEMPLATE = """\
installation:
  calicoNetwork:
    bgp: {{ .bgp }}
    mtu: {{ default 1400
              .mtu }}
    ipPools:{{ range $cidr := .Cluster.spec.clusterNetwork.pods.cidrBlocks }}
      - cidr: {{ $cidr }}
        encapsulation: IPIP{{ end }}
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("proxy.yaml", held("cluster-api", TEMPLATE)),
        ("values-template.yaml", TEMPLATE),
        ("apps/templates/calico.yaml", "{{- if .Values.on }}\n" + held("argo-object", TEMPLATE)),
    ],
    ids=["text", "file", "chart"],
)
def test_a_template_is_checked_as_far_as_it_shows(calicogen, check, name, text, tmp_path):
    assert check(text, name=name) == []
    assert check(text.replace("IPIP", "IPIPP"), name=name) == [
        ("error", "unknown-value", "IPIPP{{ end }}")
    ]
    assert calicogen("import", tmp_path, status=1).stdout == ""


def test_a_variable_of_flux_is_no_fault_and_hides_none(calicogen, check, tmp_path):
    values = VALUES.replace("fd12:ab::/56", "${POD_CIDR}") + "    mtu: ${MTU:=1400}\n"
    assert check(held("flux", values)) == []
    assert "passed over 2 placeholders" in calicogen("validate", tmp_path).stderr
    assert check(held("flux", values + "    bgp: Off\n"))[0][0] == "error"


def test_a_refusal_that_other_values_may_mend_is_a_warning(check):
    values = held("flux", "installation: {cni: {type: AmazonVPC, ipam: {type: Calico}}}\n")
    [(severity, code, _)] = check(values)
    assert severity == "error"
    assert check(values + "  valuesFrom: [{kind: ConfigMap, name: a}]\n")[0][:2] == (
        "warning",
        code,
    )


def test_an_import_lays_files_over_each_other_as_helm_does(calicogen, tmp_path):
    (tmp_path / "values.yaml").write_text(VALUES)
    (tmp_path / "values-prod.yaml").write_text("installation: {calicoNetwork: {mtu: 1400}}")
    assert specs(calicogen, "values.yaml", "values-prod.yaml", cwd=tmp_path)["Installation"][
        "calicoNetwork"
    ] == {**yaml.safe_load(VALUES)["installation"]["calicoNetwork"], "mtu": 1400}


def test_an_import_names_what_it_leaves_out(calicogen):
    values = VALUES + "tigeraOperator: {registry: registry.example}\n"
    said = calicogen("import", "-", stdin=values).stderr
    assert "the inventory lacks what the chart makes of `tigeraOperator`" in said


def test_what_helm_deploys_is_never_rendered(calicogen, tmp_path):
    (tmp_path / "release.yaml").write_text(held("flux", VALUES))
    (tmp_path / "values.yaml").write_text(VALUES + "tigeraOperator: {}\n")
    calicogen("render", tmp_path, "--exclude", "release.yaml", status=1)
    (tmp_path / "tiers.yaml").write_text("tiers: {a: {order: 1}}")
    assert [each["kind"] for each in documents(calicogen("render", tmp_path).stdout)] == ["Tier"]
    assert "`calicogen import`" in calicogen("render", tmp_path / "values.yaml", status=1).stderr


def test_no_excerpt_shows_a_key_of_the_charts(calicogen):
    values = "tigeraOperator: {}\ncerts:\n  node:\n    key: hunter2\n    key: hunter3\n"
    said = calicogen("validate", "-", stdin=values).stderr
    assert "duplicate-key" in said
    assert "hunter" not in said
