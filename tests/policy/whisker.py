"""Flows in the form that Whisker's /flows answers. tests/recorded/flows has real ones."""

import json
from typing import Any, NamedTuple


class End(NamedTuple):
    name: str
    namespace: str = "-"
    labels: str = ""


PUBLIC, PRIVATE = End("PUBLIC NETWORK"), End("PRIVATE NETWORK")


def end(name: str, namespace: str, labels: dict[str, str]) -> End:
    return End(name, namespace, " | ".join(map("=".join, sorted(labels.items()))))


def deployment(name: str, revision: str = "7d4b9c8f6d", **labels: str) -> End:
    """The pods of `NAMESPACE/NAME`, by default with the one label `app`."""
    namespace, name = name.split("/")
    written = (labels or {"app": name}) | {"pod-template-hash": revision}
    return end(f"{name}-{revision}-*", namespace, written)


def flow(
    source: End, destination: End, port: str = "tcp/80", packets: int = 2, **fields: object
) -> dict[str, Any]:
    protocol, number = port.split("/")
    return {
        "start_time": "2026-01-01T00:00:00Z",
        "end_time": "2026-01-01T00:00:15Z",
        "action": "Allow",
        **{f"source_{field}": value for field, value in source._asdict().items()},
        **{f"dest_{field}": value for field, value in destination._asdict().items()},
        "protocol": protocol,
        "dest_port": int(number),
        "reporter": "Dst" if source.namespace == "-" else "Src",
        "policies": {"enforced": None, "pending": None},
        "packets_in": packets // 2,
        "packets_out": packets - packets // 2,
        "bytes_in": 50 * packets,
        "bytes_out": 50 * packets,
        **fields,
    }


def answer(*flows: dict[str, Any]) -> str:
    return json.dumps({"total": {"totalPages": 1}, "items": flows}) + "\n"


def lines(*flows: dict[str, Any]) -> str:
    return "".join(json.dumps(flow) + "\n" for flow in flows)
