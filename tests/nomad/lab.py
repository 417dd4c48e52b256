"""Hosts made of namespaces, on one switch that leads nowhere else.

Each host has its own network, processes and hostname, and its own copy-on-write /etc, /opt, /usr and /var. So the
product runs at its real paths and changes nothing on the machine.
"""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.machine import CNI_PLUGINS, run
from support.netns import entered

SPEC = "/etc/calicogen/nomad.yml"
PROGRAM = "/usr/local/bin/calicogen"
NEEDED_PLUGINS = ["bridge", "firewall", "host-local", "loopback", "macvlan", "portmap"]
# How long to wait for what must arrive, and for what must not.
PATIENCE = 20
SILENCE = 0.4

PRIVATE_MACHINE = """
mount -t tmpfs none "$1"
for folder in etc opt usr var; do
    mkdir "$1/$folder" "$1/$folder.work"
    mount -t overlay overlay -o "lowerdir=/$folder,upperdir=$1/$folder,workdir=$1/$folder.work" "/$folder"
done
mount -t tmpfs none /run
# Without the machine's cgroups in sight, Nomad makes none of its own there.
umount --lazy /sys
mount -t sysfs none /sys
rm -rf /opt/cni /etc/calicogen /etc/nomad.d /usr/local/bin/calicogen /var/lib/cni
chmod 755 /usr/local /usr/local/bin
echo "$2" > /proc/sys/kernel/hostname
echo 0 > /proc/sys/net/ipv4/ip_forward
# Puppet goes by the name of the first process when it picks a provider for services.
printf systemd > /proc/self/comm
"""


class Namespace:
    """A network namespace in which the test can open sockets."""

    def __init__(self, path, address):
        self.path = path
        self.address = address

    def socket(self, kind=socket.SOCK_STREAM):
        with entered(self.path):
            made = socket.socket(socket.AF_INET, kind)
        made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        made.settimeout(PATIENCE)
        return made


class Machine(Namespace):
    """Namespaces that live until their first process loses its standard input."""

    def __init__(self, address, unshare, enter, setup="", arguments=()):
        script = f"{setup}\nip link set lo up\necho ready\nread -r _ || :"
        command = ["unshare", *unshare, "sh", "-ec", script, "sh", *arguments]
        self.holder = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert self.holder.stdout.readline() == "ready\n"
        self.pid = self.holder.pid
        self.enter = [
            "nsenter",
            f"--target={self.pid}",
            *(option.format(pid=self.pid) for option in enter),
        ]
        super().__init__(f"/proc/{self.pid}/ns/net", address)

    def run(self, *command, **options):
        __tracebackhide__ = True
        return run(*self.enter, *command, **options)

    def sh(self, script, **options):
        __tracebackhide__ = True
        return self.run("sh", "-ec", script, **options).stdout

    def stop(self):
        self.holder.communicate()


class Host(Machine):
    def __init__(self, name, address, scratch):
        scratch.mkdir()
        unshare = ["--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
        enter = ["--net", "--mount", "--uts", "--pid=/proc/{pid}/ns/pid_for_children"]
        super().__init__(address, unshare, enter, PRIVATE_MACHINE, [scratch, name])
        self.name = name
        self.containers = 0

    def file(self, path):
        """One of the host's files, as the test reaches it."""
        return Path(f"/proc/{self.pid}/root") / path.lstrip("/")

    def write(self, path, text):
        self.file(path).parent.mkdir(parents=True, exist_ok=True)
        self.file(path).write_text(text)

    def install(self, binary):
        self.write(PROGRAM, "")
        self.run("mount", "--bind", "-o", "ro", binary, PROGRAM)

    def nomad(self, *arguments, **options):
        """Run `calicogen nomad`."""
        __tracebackhide__ = True
        return self.run(PROGRAM, "nomad", *arguments, **options)

    def render(self, spec, **options):
        __tracebackhide__ = True
        arguments = ("render", "-", "--host", self.name, "--out-dir", "/")
        return self.nomad(*arguments, stdin=json.dumps(spec), **options)

    def deploy(self, spec, **options):
        __tracebackhide__ = True
        self.render(spec)
        return self.nomad("up", **options)

    def daemon(self, command, log):
        """Start a program that ends with the host at the latest."""
        self.sh(f": > {log}; {command} > {log} 2>&1 &")

    def links(self):
        return {link["ifname"]: link for link in json.loads(self.sh("ip -details -json address"))}

    def addresses(self):
        return {info["local"] for link in self.links().values() for info in link["addr_info"]}

    def peers(self, tunnel):
        return {
            entry["dst"]
            for entry in json.loads(self.sh(f"bridge -json fdb show dev {tunnel}"))
            if "dst" in entry
        }

    def container(self, network, ports=None):
        """A container made by the real CNI plugins. `ports` maps the host's TCP ports to the container's."""
        self.containers += 1
        name = f"/run/netns/c{self.containers}"
        mappings = [
            {"hostPort": at, "containerPort": to, "protocol": "tcp"}
            for at, to in (ports or {}).items()
        ]
        self.run("ip", "netns", "add", Path(name).name)
        environment = {"CAP_ARGS": json.dumps({"portMappings": mappings})}
        result = json.loads(self.cnitool("add", network, name, **environment))
        container = Namespace(self.file(name), result["ips"][-1]["address"].split("/")[0])
        container.remove = lambda: self.cnitool("del", network, name, **environment)
        return container

    def cnitool(self, *arguments, **environment):
        environment |= {"CNI_PATH": CNI_PLUGINS, "NETCONFPATH": "/opt/cni/config"}
        return self.run("cnitool", *arguments, env=environment).stdout


class Lab:
    """The switch is also the outside world: it has an address, and no route to any container."""

    def __init__(self, folder, binary):
        self.folder = folder
        self.binary = binary
        self.hosts = []
        self.outside = Machine("10.90.0.1", ["--net"], ["--net"])
        self.outside.sh("ip link add name lan up type bridge; ip address add 10.90.0.1/24 dev lan")

    def host(self, name, number, *, installed=True):
        host = Host(name, f"10.90.0.{number}", self.folder / f"{name}-{len(self.hosts)}")
        self.hosts.append(host)
        self.outside.sh(
            f"ip link add name p{number} master lan up type veth peer name eth0 netns {host.pid}"
        )
        host.sh(f"ip address add {host.address}/24 dev eth0; ip link set eth0 up")
        if installed:
            host.install(self.binary)
        return host

    def agents(self, count):
        return [self.host(f"nomad0{number}", 10 + number) for number in range(1, count + 1)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for machine in [*self.hosts, self.outside]:
            machine.stop()


def spec_of(agents, ingress=(), **settings):
    """One network, 192.168.3.0/24 on br5199537. With ingress hosts it is a macvlan one."""
    spec = {
        "hosts": {
            host.name: {"address": host.address, "slot": slot} for slot, host in enumerate(agents)
        },
        "networks": {"web": {"cidr": "192.168.3.0/24", "slots": 8}},
    }
    if ingress:
        spec["attachment"] = "macvlan"
        spec["ingress"] = {
            "vip": "10.90.0.20/24",
            "hosts": {host.name: {"address": host.address} for host in ingress},
        }
    return spec | settings


class Connection:
    def __init__(self, client, server):
        self.client = client
        self.server = server
        self.source = server.getpeername()[0]

    def exchange(self):
        """Send several full-size segments each way."""
        for sender, receiver in [(self.client, self.server), (self.server, self.client)]:
            data = os.urandom(8000)
            sender.sendall(data)
            with receiver.makefile("rb") as stream:
                assert stream.read(len(data)) == data


@contextmanager
def connection(client, server, port=0, via=None):
    """A TCP connection that has carried data. `via` is the address and port to dial, if not the server's own."""
    with ExitStack() as sockets:
        listener = sockets.enter_context(server.socket())
        listener.bind(("", port))
        listener.listen()
        near = sockets.enter_context(client.socket())
        near.connect(via or (server.address, listener.getsockname()[1]))
        far = sockets.enter_context(listener.accept()[0])
        far.settimeout(PATIENCE)
        made = Connection(near, far)
        made.exchange()
        yield made


def source_seen(client, server, **options):
    """The address that a connection from `client` arrives with."""
    with connection(client, server, **options) as made:
        return made.source


def datagram_arrives(client, server, data=b"x", patience=PATIENCE, port=0):
    with server.socket(socket.SOCK_DGRAM) as receiver, client.socket(socket.SOCK_DGRAM) as sender:
        receiver.bind(("", port))
        receiver.settimeout(patience)
        sender.sendto(data, (server.address, receiver.getsockname()[1]))
        try:
            return receiver.recv(65536) == data
        except TimeoutError:
            return False


def is_cut_off(client, server):
    return not datagram_arrives(client, server, patience=SILENCE)
