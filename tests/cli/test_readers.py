"""What calicogen writes reads back the same in PyYAML, Psych and kubectl."""

import json
import random

import pytest
import yaml

from support.machine import need, run

TRAPS = [
    *["on", "off", "yes", "no", "y", "n", "Y", "oN", "yEs", "nULL", "~", "", "=", "<<", "-", "---"],
    *["1e3", "e3", "0755", "3.30", "1_000", "1,000", "0x1f", "0o7", "0b1", ".5", ".inf", ".NaN"],
    *["20:21", "65000:10", "1:2:3", "2024-01-01", "2024-01-01T00:00:00Z", "1.2.3", "1.2.3.4"],
    *["::/0", "::1", ":a", "fd00::/8", "fd00::", "a: b", "a #b", "!has(x)", "*a", "&a", "%a", "@a"],
    *[" a", "a ", "a\nb", "a\n", "\t", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "é", "😀", "\\"],
]
ALPHABETS = ["0123456789._:-+eExob,/", "yYnNoOfFeEsS", "ab :#'\"\\-?,[]{}&*!|>%@`<=~\n\t", "aé1."]


def texts(generator, count):
    def one():
        return "".join(generator.choices(generator.choice(ALPHABETS), k=generator.randint(1, 7)))

    return TRAPS + [one() for _ in range(count)]


@pytest.fixture(scope="module")
def written(calicogen):
    """An object of a kind that is passed through untouched, and its YAML."""
    generator = random.Random(1)
    samples = texts(generator, 5000)
    numbers = [0, -1, 2**53, 1.5, -0.25, 1e-7, 1.5e300, True, None, [], {}]
    spec = {
        "items": samples + numbers,
        "keys": {text: [{text: text}] for text in [*samples, "k" * 2000]},
    }
    manifest = {"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "a"}}
    answer = calicogen.call("to_yaml", inventory={"manifests": [{**manifest, "spec": spec}]})
    return spec, answer["result"]


@pytest.mark.parametrize("loader", [yaml.SafeLoader, yaml.CSafeLoader])
def test_pyyaml(written, loader):
    spec, text = written
    assert yaml.load(text, loader)["spec"] == spec


def test_psych(written):
    need("ruby")
    spec, text = written
    script = "puts JSON.generate(YAML.safe_load($stdin.read))"
    done = run("ruby", "-ryaml", "-rjson", "-e", script, stdin=text)
    assert json.loads(done.stdout)["spec"] == spec


def kubectl_reads(text):
    need("kubectl")
    return json.loads(run("kubectl", "label", "--local", "-f-", "a=b", "-ojson", stdin=text).stdout)


def test_kubectl(written):
    spec, text = written
    assert kubectl_reads(text)["spec"] == spec


def test_a_manifests_plain_scalars_mean_what_they_do_to_kubectl(calicogen):
    generator = random.Random(2)
    plain = [text for text in texts(generator, 3000) if is_plain(text)]
    head = "apiVersion: projectcalico.org/v3\nkind: Tier\nmetadata: {name: a}\nspec:\n  sample:\n"
    text = head + "".join(f"    - {each}\n" for each in plain)
    ours = calicogen("render", "-", "-o", "json", "--ignore", "unknown-field", stdin=text).stdout
    read = [json.loads(ours)["items"][0]["spec"]["sample"], kubectl_reads(text)["spec"]["sample"]]
    assert len(plain) > 1000
    assert [each for each, *both in zip(plain, *read, strict=True) if both[0] != both[1]] == []


def is_plain(text):
    """Whether the text can stand unquoted. kubectl refuses infinity and NaN, as JSON has neither."""
    try:
        node = yaml.compose(f"- {text}", yaml.CSafeLoader).value[0]
    except yaml.YAMLError:
        return False
    finite = text.lower() not in (".inf", ".nan")
    return isinstance(node, yaml.ScalarNode) and node.value == text and text.isascii() and finite
