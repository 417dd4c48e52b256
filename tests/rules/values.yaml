# What mutations put into fields: good values, bad ones and near misses. A key is a pattern for a
# field's name, and the first that matches counts.
texts:
  "[sS]elector$":
    [all(), global(), " global( ) ", "!global()", (global()), global() && has(a), "a == 'global('", "a == 'global()'",
     has(a), "app == 'web'", "app = 'web'", "a in {'x', \"y\",}", "has (a)", "a notin {}", "has(a)\n", "!all()", " "]
  "(?i)cidr|nets?$|except|NodesList":
    [10.48.0.0/16, 10.48.0.0/27, 10.48.0.7/24, 192.0.2.7, 192.0.2.7/32, 0.0.0.0/0, "::/0", 010.48.0.0/16, 10.48.0.0/016,
     10.48.0.0/33, 169.254.8.0/24, 169.0.0.0/8, "fe80::/64", "fe00::/8", "fd00:48::/64", "fd00:48::1/64",
     "fd00:48::/124", "FD00:48:0::/112", "::ffff:10.48.0.0/112", "0fd00::/64", "2001:db8::1", banana]
  "IPs?$|Address|IPV[46]|reachableBy":
    [192.0.2.1, 192.0.2.010, 192.0.2.1/32, 192.0.2.256, "192.0.2.1:179", "192.0.2.1:0", "192.0.2.1:70000",
     "2001:db8::1", "[2001:db8::1]:179", "[2001:db8::1]", "::ffff:192.0.2.1", "fe80::1%eth0", router, None, UseNodeIP]
  "[pP]rotocol$": [TCP, UDP, ICMP, ICMPv6, SCTP, UDPLite, tcp, icmp, "6", "1", "58", "0", "256", GRE]
  "[pP]orts?$|PortRanges?$":
    ["80", "0", "70000", "80:90", "90:80", "0:10", "80-90", http, HTTP, a--b, a_b, a-very-long-port-name, "80,443"]
  "(?i)time|interval|delay|ttl|keepalive|after$|age$": [90s, 1h30m, 1500ms, 1.5s, "30", "0", -5s, 1d, 9999999h]
  "Pattern$|Regex$|GROForIfaces":
    ["^(en|eth).*", "^(?!docker)", "*eth", "eth{", "a**", "[z-a]", "[[:alpha:]]+", '(a)\1', "(?i)eth", "(eth", '\Qa.\E']
  "(?i)interface|iface": [eth0, "*", eth*, docker+, "eth0:1", a-very-long-interface, "eth 0"]
  "^(value|values|communities)$": ["64512:7", "65536:7", "1:2:3", "4294967296:0:0", "01:2", "7", edge]
  "^(exact|prefix)$": [/, /api, api, "/a b", /a?b, "/a#b"]
  "^feature": [a=true, "a=true,b=false", a-b=true, "a=true,", a, "a=b,c"]
  "^(types|policyTypes)$": [Ingress, Egress, ingress]
  "(?i)action$|Prevention$": [Allow, Deny, Pass, Log, Accept, Reject, Drop, Return, drop, Delete, Set]
  "^(ipip|vxlan)?[mM]ode$": [Always, CrossSubnet, Never, "Off"]
  "^allowedUses$": [Workload, Tunnel, LoadBalancer, workload]
  "^(matchOperator|source|performanceHints)$": [In, NotIn, Equal, in, RemotePeers, AssumeNeededOnEveryNode]
  "(?i)severity|level$": [Debug, Info, Trace, info, "Off", Loud]
  "": [a, web, Web, a.b, a_b, -a, "a b", GET, Enabled, Disabled, disabled, Auto, NFT, Any, DSR, 100Mi, 500m, 25%, YQ==, é]
numbers:
  "[pP]rotocol$": [1, 6, 17, 58, 132, 136, 0, 255, 256]
  "^blockSize$": [0, 19, 20, 26, 32, 33, 115, 116, 122, 128, 129]
  "^order$": [100, 1000, 1000.0, 1000.5, 1000000, 10000000, -1, 0]
  "^ipVersion$": [4, 6, 5]
  "": [0, 1, 2, -1, -2, 8, 80, 250, 251, 254, 255, 256, 1450.0, 3001, 32766, 65535, 65536, 2147483647, 2147483648, 4294967295, 4294967296]
names:
  [default, overlay, tigera-secure, node.node1, kube-admin, kube-baseline, adminnetworkpolicy, baselineadminnetworkpolicy,
   other, default.web, security.web, a.b.c, knp.default.a.b, ossg.default.a, ossg.a, Web, a_b, a..b, -a, ""]
keys: [app, example.com/app, Example.com/app, a/b/c, "a b", -a, projectcalico.org/namespace, cpu, memory, eth0, ""]
metadata:
  generateName: [a-, A-, "-", a., Web-]
  finalizers: [[example.com/keep], [a b], [orphan], [orphan, foregroundDeletion]]
  creationTimestamp: [null, "2024-01-01T00:00:00Z", today]
  ownerReferences:
    - [&owner {apiVersion: v1, kind: Node, name: a, uid: u, controller: true}]
    - [*owner, *owner]
    - [*owner, {<<: *owner, uid: v}]
    - [{<<: *owner, uid: ""}]
    - [{<<: *owner, apiVersion: a/b/c}]
    - [{<<: *owner, kind: Event}]
