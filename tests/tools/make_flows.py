#!/usr/bin/env python3
"""make_flows.py FLOWS: print that many flows, as Whisker's /flows answers: one list on one line.

There is a workload for every 500 flows, ten to a namespace. Each calls six others, DNS and at times
the internet, and the flows repeat those connections with other times and counts.
"""

import json
import random
import sys
from collections.abc import Iterator
from typing import Any

DNS = ("coredns-66bc5c9577-*", "kube-system", "k8s-app=kube-dns | pod-template-hash=66bc5c9577")
INTERNET = ("PUBLIC NETWORK", "-", "")
End = tuple[str, str, str]


def workload(number: int) -> End:
    name, revision = f"app-{number % 10}", f"7d4b9c{number % 9000 + 1000}"
    labels = f"app.kubernetes.io/instance=prod | app.kubernetes.io/name={name} | pod-template-hash={revision}"
    return f"{name}-{revision}-*", f"team-{number // 10}", labels


def flow(source: End, destination: End, protocol: str, port: int, reporter: str) -> dict[str, Any]:
    hit = {"kind": "Profile", "name": f"kns.{source[1]}", "namespace": "", "tier": ""}
    hits = [{**hit, "action": "Allow", "policy_index": 0, "rule_index": 0, "trigger": None}]
    fields = ("name", "namespace", "labels")
    return {
        "action": "Allow",
        **{f"source_{field}": value for field, value in zip(fields, source, strict=True)},
        **{f"dest_{field}": value for field, value in zip(fields, destination, strict=True)},
        "protocol": protocol,
        "dest_port": port,
        "reporter": reporter,
        "policies": {"enforced": hits, "pending": hits},
    }


def distinct_flows(workloads: int, chance: random.Random) -> Iterator[dict[str, Any]]:
    for number in range(workloads):
        near = [number - number % 10 + chance.randrange(10) for _ in range(5)]
        for peer in [*near, chance.randrange(workloads)]:
            for reporter in ("Src", "Dst"):
                yield flow(workload(number), workload(peer), "tcp", 8000 + peer % 10, reporter)
        yield flow(workload(number), DNS, "udp", 53, "Src")
        if number % 7 == 0:
            yield flow(workload(number), INTERNET, "tcp", 443, "Src")


def main(count: int) -> None:
    chance = random.Random(1)
    flows = distinct_flows(max(count // 500, 10), chance)
    middles = [json.dumps(flow, separators=(",", ":"))[1:-1] for flow in flows]
    sys.stdout.write('{"total":{"totalPages":1},"items":[')
    for index in range(count):
        time = f"2026-01-01T00:{index * 60 // count:02}:00Z"
        packets = chance.randrange(1, 1000)
        counts = f'"packets_in":{packets},"packets_out":{packets},"bytes_in":{packets * 900},"bytes_out":{packets * 80}'
        middle = middles[index % len(middles)]
        sys.stdout.write(
            f'{"," if index else ""}{{"start_time":"{time}","end_time":"{time}",{middle},{counts}}}'
        )
    sys.stdout.write("]}\n")


if __name__ == "__main__":
    main(int(sys.argv[1]))
