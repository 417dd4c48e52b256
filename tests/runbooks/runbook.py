"""Types a page in, on a copy of a cluster that was set up once for the whole suite."""

import json
from contextlib import ExitStack

from checkout import Checkout
from cluster.site_under_test import OPERATOR
from clusters import set_up_as_kubeadm
from pages import steps
from support.apiserver import ApiServer
from support.kubelet import Kubelet
from support.machine import run
from support.programs import operator_of
from support.sandbox import KUBECONFIG
from support.standin import StandIn


class Runbook:
    """One page for one tool. After `start` it has `site`, `server` and `operator`."""

    def __init__(self, page, tool, suite):
        self.tool = tool
        self.untyped = steps(page, tool.name)
        self._steps = list(self.untyped)
        self._suite = suite
        self.upstream = suite.upstream
        self._running = ExitStack()

    def check_out(self, **parameters):
        """Begin with the site alone, committed on `main`. The parameters are as for `site.set`."""
        suite = self._suite
        self.site = Checkout(self.tool, suite.folders.mktemp("site"), suite.modules, suite.env)
        self.site.configure()
        # calicoctl's tasks are a third of what a play costs, and only a script stands in for it here.
        self.site.set(**{"source": suite.source, "calicoctl": False, **parameters})
        self.site.sh("git init -q && git add . && git commit -qm 'Describe Calico'")

    def start(self, real_operator=False, installed=True, installer=None, **parameters):
        """Begin with the site and its cluster, which it has converged unless `installed` is false.

        An `installer` is a function of this runbook that puts Calico there in the site's place.

        `operator` is the stand-in, or with `real_operator` the `Kubelet` that runs the real one. That
        is Calico 3.29's, and `api_server` is off unless the inventory asks for its stand-in. Each set of
        parameters costs one install, so prefer `site.set` afterwards where that will do.
        """
        self.stop()
        if real_operator:
            inventory = {"api_server": False, **parameters.get("inventory", {})}
            version = operator_of("3.29").calico
            parameters = {"version": version, **parameters, "inventory": inventory}
        self.check_out(**parameters)
        self._real_operator = real_operator
        state = json.dumps([real_operator, installer, parameters], sort_keys=True, default=repr)
        copies = self._suite.copies
        self.server = ApiServer(
            self._suite.folders.mktemp("cluster"), "--enable-aggregator-routing"
        )
        if installed and state in copies:
            _copy(copies[state], self.server.folder)
        else:
            self._start_server()
            set_up_as_kubeadm(self.server)
            self._start_operator()
            if not installed:
                return
            if installer:
                installer(self)
            else:
                self._converge_node(state)
            self.stop()
            copies[state] = _copy(self.server.folder, self._suite.folders.mktemp("copy"))
        self._start_server()
        if real_operator:
            self._clear_reports()
        self._start_operator()
        if real_operator:
            self.site.sh("calicogen status --wait")
        if not installer:
            self._converge_node(state)

    def follow(self, *headings):
        """Type in the sections whose headings start with these words, or with none all that is left.

        Returns what was printed.
        """
        __tracebackhide__ = True
        chosen = [] if headings else list(self.untyped)
        for heading in headings:
            section = [step for step in self._steps if step.heading.startswith(heading)]
            assert section, f"nothing to type under `{heading}`"
            chosen += section
        return self._type(chosen)

    def follow_until(self, text):
        """Type in what is left before the first block that holds this text."""
        __tracebackhide__ = True
        end = next(index for index, step in enumerate(self.untyped) if text in step.text)
        return self._type(self.untyped[:end])

    def stop(self):
        """Stop the cluster and its operator."""
        self._running.close()

    def _type(self, chosen):
        __tracebackhide__ = True
        self.untyped = [step for step in self.untyped if step not in chosen]
        return "".join([self.site.type(step) for step in chosen])

    def _start_server(self):
        self._running.callback(self.server.stop)
        self.server.start()
        self.site.node.write(KUBECONFIG, self.server.kubeconfig.read_text())

    def _start_operator(self):
        if self._real_operator:
            self.operator = Kubelet(self.server)
            self.operator.start()
            self._running.callback(self.operator.stop)
        else:
            stand_in = StandIn(self.server, self.upstream)
            self.operator = self._running.enter_context(stand_in.running())

    def _clear_reports(self):
        """The last operator's would pass for the next one's, which first rolls out the API server's new port."""
        for report in self.server.items(OPERATOR, "TigeraStatus"):
            self.server.patch_status(report, {"conditions": []})

    def _converge_node(self, state):
        """Give the node the files that a run leaves there."""
        copies, key, root = self._suite.copies, (state, self.tool), self.site.node.root
        if key not in copies:
            self.site.sh("converge; rm -f /etc/kubernetes/calico-backup.json")
            copies[key] = _copy(root, self._suite.folders.mktemp("copy"))
        else:
            run("cp", "-a", "--no-clobber", f"{copies[key]}/.", root, status=None)


def _copy(folder, to):
    run("cp", "-a", "--sparse=always", f"{folder}/.", to)
    return to
