"""Every resource type with values that are Deferred, which Puppet 8 evaluates late and unwraps."""

from puppet_site import on_puppet_7_and_8
from support.machine import ROOT
from support.puppet import FAILED, FAILED_TO_COMPILE, NODE_NAME, UNCHANGED, data

pytestmark = on_puppet_7_and_8


def deferred(text):
    """A call whose result is Sensitive, and none of whose arguments is."""
    return f"Deferred('inline_epp', [{data(f'<%= Sensitive({data(text)}) %>')}])"


def test_a_secret_is_in_no_error_and_no_report(node, file_server):
    url = deferred(f"{file_server.url}/hunter2")
    made_of_one = f"Deferred('inline_epp', ['<%= $a %> x', {{a => {deferred('hunter2')}}}])"
    resources = {
        "inventory[nested]": f"inventory => {{tiers => {{a => {{default_action => {deferred('hunter2')}}}}}}}",
        "inventory[whole]": f"inventory => {deferred('tiers: {a: {default_action: hunter2}}')}",
        "inventory[derived]": f"inventory => {{tiers => {{a => {{default_action => {made_of_one}}}}}}}",
        "inventory[path]": f"inventory => {{api_server => true}}, kubeconfig => {deferred('/hunter2')}",
        "calicoctl[/opt/calicoctl]": f"version => '3.31.7', source => {url}",
        "crds[whole]": f"crds => {url}",
        "crds[item]": f"crds => [{url}]",
        "cni_plugins[/opt/plugins]": f"release => {{base_url => {url}}}",
        "nomad_networks[a]": f"spec => {{hosts => {{a => {{address => {deferred('hunter2')}}}}}, networks => {{}}}}",
    }  # fmt: skip
    site = ""
    for reference, parameters in resources.items():
        kind, _, title = reference.rstrip("]").partition("[")
        site += f"calicogen_{kind} {{ {data(title)}: {parameters} }}\n"

    log = node.apply(site, "--show_diff", "--debug", status=FAILED)
    for reference in resources:
        assert f"Error: /Stage[main]/Main/Calicogen_{reference}" in log
    assert len({request for request in file_server.requests if "hunter2" in request}) >= 3
    report = (node.confdir / "vardir/state/last_run_report.yaml").read_text()
    assert [line for line in (log + report).splitlines() if "hunter2" in line] == []


def test_a_refused_parameter_is_not_quoted(node):
    site = f"calicogen_crds {{ 'a': crds => {deferred('me:hunter2@example.org/crds.yaml')} }}"
    log = node.apply(site, status=FAILED_TO_COMPILE)
    assert "is neither an absolute path" in log
    assert "hunter2" not in log


def test_noop_says_what_each_local_type_would_do(node):
    """The types that need a cluster have their own tests."""
    spec = (ROOT / "examples/nomad/site.yml").read_text().replace("nomad01", NODE_NAME)
    site = f"""
        calicogen_calicoctl {{ '/opt/calicoctl': version => '3.31.7', sha256 => '{"0" * 64}' }}
        calicogen_cni_plugins {{ '/opt/plugins': release => {{version => '1.4.0'}} }}
        calicogen_nomad_networks {{ '{NODE_NAME}': spec => Deferred('join', [[{data(spec)}]]) }}
    """
    address = "ip link add name eth0 up type veth; ip address add 10.90.0.11/24 dev eth0"
    node.prefix = ["unshare", "--net", "sh", "-ec", f'{address}; exec "$@"', "sh", *node.prefix]
    log = node.apply(site, "--noop", status=UNCHANGED)

    assert "Error" not in log
    said = [line for line in log.splitlines() if line.endswith("(noop)")]
    assert len(said) == 3, log
    assert "3.31.7" in said[0]
    assert "1.4.0" in said[1]
    assert not node.path("/opt/calicoctl").exists()
