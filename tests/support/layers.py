"""Seeded random inventories in layers, spelt in the many ways that Hiera data and Ansible variables are."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random


class Plain(str):
    """Text that is written without quotes, so that the reader decides what it is."""


def to_yaml(value: object, random: Random, indent: str = "") -> str:
    """A value as it follows its key, in a random mix of block and flow style."""
    if not isinstance(value, dict | list) or not value or (indent and random.random() < 0.3):
        return f" {_flow(value)}\n"
    deeper = f"{indent}  "
    if isinstance(value, list):
        return "\n" + "".join(f"{indent}-{to_yaml(item, random, deeper)}" for item in value)
    pairs = (f"{indent}{_key(key)}:{to_yaml(item, random, deeper)}" for key, item in value.items())
    return "\n" + "".join(pairs)


def _key(key: str) -> str:
    return json.dumps(key) if "{" in key else key


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    return value if isinstance(value, Plain) else json.dumps(value)


def write_tree(folder: Path, files: Mapping[str, str]) -> Path:
    """Write texts by their paths under a folder, and return that."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def read_tree(folder: Path) -> dict[str, bytes]:
    """The content of every file under a folder, by its path from there."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@dataclass
class Layers:
    """Makes layers that are valid however they merge. The other fields are references of each type."""

    random: Random
    words: Sequence[str] = ()
    nets: Sequence[str] = ()
    net_lists: Sequence[str] = ()
    label_maps: Sequence[str] = ()
    numbers: Sequence[str] = ()
    plain: bool = True

    def some(self, pairs: Mapping[str, object], chance: float = 0.5) -> dict[str, object]:
        """Some of the pairs, in any order."""
        chosen = [pair for pair in pairs.items() if self.random.random() < chance]
        self.random.shuffle(chosen)
        return dict(chosen)

    def word(self) -> object:
        """A label's value."""
        return self._one(
            ["red", "true", "010", *self._plain("blue", "1e3", "v1.30", "y")], self.words
        )

    def net(self) -> object:
        """A range of addresses."""
        return self._one([f"198.51.100.{16 * index}/28" for index in range(8)], self.nets)

    def net_list(self) -> object:
        """A list of different ranges."""
        others = [f"203.0.113.{16 * index}/28" for index in range(4)]
        nets = [self.net(), *self.random.sample(others, self.random.randint(0, 2))]
        return self._one([nets], self.net_lists)

    def labels(self) -> object:
        """A map of labels."""
        labels = self.some({key: self.word() for key in ("role", "zone", "team")}, 0.7)
        return self._one([labels or {"role": "none"}], self.label_maps)

    def number(self) -> object:
        """One that will do for a port or an MTU."""
        return self._one(
            [1400, 8980, *self._plain("1_450", "0x5DC", "02600", "+1380")], self.numbers
        )

    def flag(self) -> object:
        """A boolean."""
        return self._one([True, False, *self._plain("yes", "No", "on", "OFF")], ())

    def inventory(self) -> dict[str, object]:
        """One layer."""
        pool = {"name": "pods", "cidr": "10.244.0.0/16", "encapsulation": "VXLAN"}
        network = {"mtu": self.number(), "bgp": "Enabled", "ip_pools": [pool]}
        felix = {"prometheus_metrics_enabled": self.flag(), "health_port": self.number()}
        sets = {
            name: {"nets": self.net_list(), **self.some({"labels": self.labels()})}
            for name in "abc"
        }
        policies = {name: self._policy() for name in ("web", "db")}
        return self.some(
            {
                "installation": {"calico_network": self.some(network) or {"mtu": 1300}},
                "felix_configurations": {"default": self.some(felix, 0.7)},
                "global_network_sets": self.some(sets, 0.6),
                "global_network_policies": self.some(policies, 0.6),
                "api_server": self._one([self.flag(), {"labels": self.labels()}], ()),
            },
            0.6,
        )

    def _policy(self) -> dict[str, object]:
        rules = [
            {"action": "Allow", "source": {"nets": self.net_list()}},
            {"action": "Allow", "protocol": "TCP", "destination": {"ports": [self.number()]}},
            {"action": "Deny", "source": {"nets": [self.net()]}},
        ]
        rest = {"order": self._one([10, 20.5, *self._plain("1_000.5")], self.numbers)}
        ingress = self.random.sample(rules, self.random.randint(1, 2))
        return {"selector": "has(app)", "ingress": ingress, **self.some(rest)}

    def _plain(self, *texts: str) -> list[Plain]:
        return [Plain(text) for text in texts if self.plain]

    def _one(self, values: Sequence[object], references: Sequence[str]) -> object:
        is_reference = references and self.random.random() < 0.35
        return self.random.choice(references if is_reference else values)
