"""Small files that would use up a machine are refused, under a cap on memory and on CPU time."""

import pytest

from support.machine import run

# The "billion laughs": each list repeats the one before it nine times.
LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 12)
)
FILES = {
    "nested aliases": LAUGHS,
    "wide aliases": f"a: &a [{'1,' * 10_000}]\nb: [{'*a,' * 10_000}]\n",
    "aliased text": f"a: &a {'x' * 1_000_000}\nb: [{'*a,' * 10_000}]\n",
    "merged maps": f"a: &a {{{', '.join(f'k{n}: 1' for n in range(5000))}}}\n"
    f"b: [{'{<<: *a},' * 1100}]\n",
    "nested lists": "[" * 100_000,
    "nested maps": "{a: " * 100_000,
    "nested block lists": "- " * 100_000 + "x",
}


def capped(calicogen, *arguments, **options):
    """A process that passes either cap is killed, so it does not exit with 0 or 1."""
    script = 'ulimit -v 1048576 -t 5 && exec "$@"'
    return run("bash", "-c", script, "capped", calicogen, *arguments, **options)


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_refused(calicogen, text):
    assert "limit-exceeded" in capped(calicogen, "render", "-", stdin=text, status=1).stderr


def test_a_file_over_1_gib_is_not_read(calicogen, tmp_path):
    with (tmp_path / "huge.yml").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    assert "limit-exceeded" in capped(calicogen, "render", tmp_path / "huge.yml", status=1).stderr
