"""The released commands, flags, values, guard names and diagnostic codes are still accepted."""

import re
import shlex

import pytest

from support.released import RELEASES, all_offered

# A value for each placeholder that does not take just any word.
SAMPLES = {
    "ADDRESS": ["192.0.2.1"],
    "A": ["shop/web", "192.0.2.1"],
    "B": ["shop/web", "192.0.2.1"],
    "ARCH": ["amd64", "arm64", "x86_64", "aarch64"],
    "CIDR": ["192.0.2.0/24"],
    "CODE": ["dns-cut-off"],
    "DIGEST": ["0" * 64],
    "DIR|URL": ["folder", "https://example.org/mirror"],
    "EFFECT": ["refused", "loses-data", "tightens", "changes-behaviour"],
    "GUARD": ["data-loss"],
    "NAME=ADDRESS": ["a=192.0.2.1"],
    "NAME=VALUE": ["os.family=Debian", "site="],
    "PATH": ["/x"],
    "PERCENT": ["90", "92.5"],
    "PORT": ["80"],
    "PROTOCOL/PORT": ["tcp/80", "udp/53", "icmp/8", "ip/47"],
    "SECONDS": ["90", "90s", "5m"],
    "TAG": ["v1.40.15"],
    "VERSION": ["3.31.7", "v3.31.7"],
    "[FILE=]DIGEST": ["0" * 64, f"calico.yaml={'0' * 64}"],
}
ENTRY = re.compile(r"^ {2,6}(?=[-<\[])", re.MULTILINE)
FLAG = re.compile(r"(?:(-\w), )?(--[\w-]+)(?: <(\S+)>)?")


def command_lines(calicogen, *command):
    """A command line for each subcommand, argument, flag and value that `-h` shows."""
    text = calicogen(*command, "-h").stdout
    yield command
    listing = re.search(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    for name in re.findall(r"^  ([a-z]\S*)", listing[1] if listing else "", re.MULTILINE):
        if name != "help":
            yield from command_lines(calicogen, *command, name)

    positionals = []
    for entry in (" ".join(each.split()) for each in ENTRY.split(text)[1:]):
        listed = re.search(r"\[possible values: (.*?)\]", entry)
        values = listed[1].split(", ") if listed else None
        if not (flag := FLAG.match(entry)):
            yield from ((*command, *positionals, value) for value in values or [])
            if not values:
                positionals += ["x", "x"] if entry.split()[0].endswith("...") else ["x"]
                yield (*command, *positionals)
            continue
        short, long, placeholder = flag.groups()
        uses = [[value] for value in values or SAMPLES.get(placeholder, ["x"])]
        uses = uses if placeholder else [[]]
        yield from ((*command, long, *use) for use in uses)
        if short:
            yield (*command, short, *uses[0])
        if "may be repeated" in entry:
            yield (*command, long, *uses[0], long, *uses[0])


def is_accepted(calicogen, line):
    """Arguments are checked in order, so `--help` at the end is reached only after good ones."""
    return calicogen(*shlex.split(line), "--help", status=None).returncode == 0


@pytest.fixture(scope="module")
def lines(calicogen):
    return all_offered(
        "commands.txt", lambda: (shlex.join(each) for each in command_lines(calicogen) if each)
    )


def test_every_command_flag_and_value_is_accepted(lines, calicogen):
    assert [line for line in lines if not is_accepted(calicogen, line)] == []


def test_every_command_has_a_call(lines):
    commands = [line.removesuffix("--help") for line in lines if line.endswith(" --help")]
    # A request is a run of `call`.
    runs = [call.get("run", "call") for release in RELEASES for call in release.calls().values()]
    assert commands
    assert [each for each in commands if not any(f"{run} ".startswith(each) for run in runs)] == []


def test_a_line_that_is_not_accepted_is_noticed(calicogen):
    for line in ("dance", "apply --dance", "apply --allow dance", "render -o dance", "call x"):
        assert not is_accepted(calicogen, line), line


def test_every_diagnostic_code_is_explained(calicogen):
    def listed():
        return (line.split()[0] for line in calicogen("explain").stdout.splitlines())

    def is_known(code):
        return calicogen("explain", code, status=None).returncode == 0

    assert [code for code in all_offered("codes.txt", listed) if not is_known(code)] == []
    assert not is_known("no-such-code")
