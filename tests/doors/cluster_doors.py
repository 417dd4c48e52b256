"""Puppet and Ansible behind one interface, so that a test of a cluster is written once for both.

`install(source, **parameters)` runs the class or the role in operator mode, and says whether
anything changed. `apply(jobs)` is one run with a resource or a task for each job, in
order, which goes on after a failure. A job is a name and its options.
"""

from dataclasses import dataclass

import yaml

from support.ansible import Controller, role
from support.overlay import Overlay
from support.puppet import Node, declare, install_module


@dataclass(frozen=True)
class Outcome:
    """How one job ended, as the door reports it."""

    failed: bool
    changed: bool
    message: str


class Puppet:
    def __init__(self, dist, folder):
        self.host = Node(folder / "node", install_module(dist.puppet_module, folder))

    def install(self, source, **parameters):
        site = declare("class", "calicogen::install", operator=True, source=source, **parameters)
        statuses = self._run(site).values()
        assert not any(status["failed"] == "true" for status in statuses), self.log
        return any(status["changed"] == "true" for status in statuses)

    def apply(self, jobs):
        site = "".join(declare("calicogen_inventory", name, **jobs[name]) for name in jobs)
        statuses = self._run(site)
        return {name: self._outcome(statuses[f"Calicogen_inventory[{name}]"]) for name in jobs}

    def _run(self, site):
        report = self.host.confdir / "vardir/state/last_run_report.yaml"
        report.unlink(missing_ok=True)
        self.log = self.host.apply(site, status=None)
        assert report.exists(), self.log
        # This loader ignores Ruby's tags, and leaves every value as text.
        return yaml.load(report.read_text(), yaml.BaseLoader)["resource_statuses"]

    @staticmethod
    def _outcome(status):
        message = "\n".join(event["message"] for event in status["events"])
        return Outcome(status["failed"] == "true", status["changed"] == "true", message)


class Ansible:
    def __init__(self, dist, folder):
        self.controller = Controller(dist, folder)
        self.host = Overlay(folder / "host")

    def install(self, source, **parameters):
        tasks = role(**{"version": "3.29.2", "source": source, **parameters})
        return self.controller.play(tasks, behind=self.host).changed > 0

    def apply(self, jobs):
        tasks = [
            {"name": name, "calicogen.calico.apply": {"name": name, **options}}
            for name, options in jobs.items()
        ]
        ran = self.controller.play([{"block": tasks, "ignore_errors": True}])
        return {name: self._outcome(ran[name]) for name in jobs}

    @staticmethod
    def _outcome(result):
        message = result["msg" if result["failed"] else "summary"]
        return Outcome(result["failed"], result["changed"], message)
