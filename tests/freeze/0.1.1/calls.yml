# These follow the calls of 0.1.0, whose calls.yml has the keys. There is one more:
#
#   first     a command line that runs before the call, in the same network namespace

validate, passed over: {run: validate repository -o json --passed-over json}
validate, second place in sarif: {run: validate repository -o sarif}
validate, each: {run: validate --each racks.yml exposed.yml -o json}
validate, data files: {run: validate hiera ansible -o json}
validate, a fact is missing: {run: validate --hiera hiera/hiera.yaml -o json}
render, excluded: {run: render repository --exclude pools.yml --exclude commented.yml opening.yml -o json}

bgp map: {run: bgp map racks.yml -o json}
bgp map, invalid: {run: bgp map invalid.yml}
bgp map, no nodes: {run: bgp map small.yml}

can-reach, node port: {run: policy can-reach exposed.yml --from 203.0.113.5 --to 192.0.2.21 --port tcp/30080 -o json}
can-reach, service: {run: policy can-reach exposed.yml --from shop/open --to svc/shop/web --port tcp/80 -o json}
can-reach, undecided: {run: policy can-reach exposed.yml --from shop/open --to shop/web --port tcp/8000 -o json}
policy map, hosts: {run: policy map exposed.yml -o json}
policy exposure: {run: policy exposure exposed.yml -o json}
policy exposure, invalid: {run: policy exposure invalid.yml}
policy suggest: {run: policy suggest --flows flows.json}
policy suggest, no flows: {run: policy suggest --flows small.yml}
policy diff, flows: {run: policy diff shop.yml --flows flows.json --after closing.yml --after opening.yml -o json}
policy diff, base: {run: policy diff closing.yml --base base -o json}

mirror: {run: mirror offline.yml --source $SOURCE --out-dir new-mirror -o json}
mirror, invalid: {run: mirror invalid.yml --source $SOURCE --out-dir new-mirror}
mirror, no source: {run: mirror offline.yml --source missing --out-dir new-mirror}
calicoctl, from the mirror: {run: calicoctl --release 3.31.7 --dest from-mirror --source mirror}

nomad import: {run: nomad import nomad01=nomad/nomad_cni --address nomad01=10.90.0.11 --vip 10.90.0.20/24}
# Without `--network`, `up` would remove this machine's own stale files.
nomad up: {run: &up nomad up nomad/alone.yml --host nomad01 --network web, address: &address 10.90.0.11/24}
nomad up, a difference: {run: nomad up nomad/alone.yml --host nomad01 --dry-run, address: *address}
nomad check, all is well: {run: nomad check nomad/alone.yml --host nomad01, first: *up, address: *address}
nomad down: {run: nomad down, first: *up, address: *address}

op render, ranges:
  request: &checked
    op: render
    inventory: &nodes {nodes: {w1: {address: 192.0.2.11/24}, w2: {address: 192.0.2.12/24}}}
    release: "3.31"
    ignore: [dns-cut-off]
    secrets: [hunter2]
    pod_cidrs: [10.48.0.0/16]
    service_cidrs: [10.96.0.0/16]
    node_cidrs: [192.0.2.0/24]
op render, passed over: {request: {op: render, inventory: [{api_server: true}, {apiVersion: v1, kind: Service, metadata: {name: a}}]}}
op render, Hiera:
  request: {op: render, hiera: hiera/hiera.yaml, facts: hiera/facts.yaml, fact: {site: fra}, lookup_key: "calicogen::inventory"}
op render, Ansible:
  request: {op: render, ansible_inventory: [ansible/hosts.ini], host: cp1.fra.example.com, playbook_dir: ansible}
op render, the class:
  request:
    op: render
    inventory: {api_server: true}
    class_parameters: {version: 3.31.7, operator: true, cidr: 10.244.0.0/16}
    hiera_files: [hiera/data/common.yaml]
op render, the role:
  request:
    op: render
    inventory: {api_server: true}
    role_variables: {calicogen_version: 3.31.7, calicogen_cidr: 10.244.0.0/16}
    places: {files: [all.yml], inventory: {at: [0, 4, 3], parts: [{key: [0, 5, 3]}]}, parameters: {at: [0, 1, 1]}}
op to_json: {request: {<<: *checked, op: to_json}}
op validate, own CRDs:
  request: {op: validate, inventory: {api_server: true}, crds: bundle/crds.yml, target: bootstrap}
op merge: {request: {op: merge, inventory: [{api_server: true}, {name: site}]}, depth: 2}
op explain, the rules: {request: {op: explain}}
op schema, ignoring: {request: {op: schema, release: "3.31", ignore: [dns-cut-off]}, depth: 2}
op images, sources: {request: {op: images, release: 3.31.7, sources: true}}
op mirror:
  request:
    <<: *checked
    op: mirror
    release: 3.31.7
    out_dir: new-mirror
    all: true
    operator_version: v1.40.15
    source: mirror
    mode: manifest
    sha256: {}
    arch: [arm64]
    dry_run: true
op bgp_map: {request: {<<: *checked, op: bgp_map, format: json}}
op bgp_map, dot: {request: {<<: *checked, op: bgp_map, format: dot}}

op policy_exposure:
  request:
    <<: &policy
      <<: *checked
      inventory: &pods {workloads: {shop/web: {labels: {app: web}}, shop/api: {labels: {app: api}}}}
      staged: true
    op: policy_exposure
    namespaces: [shop]
op policy_tables: {request: {<<: *policy, op: policy_tables, nat_loopback: 192.0.2.1, format: json}}
op policy_tables, nft: {request: {<<: *policy, op: policy_tables, format: nft}}
op policy_diff:
  request: &policy_diff
    <<: *policy
    op: policy_diff
    before: {tiers: {late: {}}}
    after: {network_policies: {shop/api: {selector: {app: api}, ingress: [{action: Deny}]}}}
    namespaces: [shop]
op policy_diff, flows:
  request:
    <<: *policy_diff
    flows: &flows
      - {reporter: Dst, action: Allow, protocol: tcp, dest_port: 80, packets_in: 9, source_name: web-*,
         source_namespace: shop, source_labels: app=web, dest_name: api-*, dest_namespace: shop, dest_labels: app=api}
      - {reporter: Dst, action: Deny, protocol: tcp, dest_port: 22, packets_in: 3, source_name: PUBLIC NETWORK,
         source_namespace: "-", dest_name: api-*, dest_namespace: shop, dest_labels: app=api}
op policy_diff, base: {request: {op: policy_diff, hiera: hiera/hiera.yaml, facts: hiera/facts.yaml, base: .}}
op policy_suggest: {request: {<<: *policy, op: policy_suggest, flows: *flows, namespaces: [shop], enforce: true}}

op crds_lock:
  request:
    op: crds_lock
    spec: bundle/crds.yml
    update: true
    only: [backups]
    offline: true
    source: $SOURCE
    dry_run: true
op crds_build, into a folder:
  request: {op: crds_build, spec: bundle/crds.yml, target: bootstrap, out_dir: built, dry_run: true}
op crds_build, checking a file:
  request: {op: crds_build, spec: bundle/crds.yml, target: bootstrap, out_file: built.yaml, check: true}

op nomad_plan:
  request: {op: nomad_plan, spec: "hosts:\n  nomad01: {address: 10.90.0.11}\nnetworks:\n  web: {cidr: 192.168.3.0/24, slots: 8}\n"}
op nomad_render:
  request:
    <<: &host
      spec:
        hosts: {nomad01: {address: 10.90.0.11, slot: 0}}
        networks: {web: {cidr: 192.168.3.0/24, slots: 8, slot_size: 31, vni: 5199537}}
        firewall: {provider: none}
      host: nomad01
    op: nomad_render
    program: /usr/bin/calicogen
    out_dir: rendered-by-op
op nomad_host, the class:
  request:
    <<: *host
    op: nomad_host
    class_parameters: {hosts: {}, agent_list: [], ingress_list: [], networks: {}, vips: []}
op nomad_import:
  request: {op: nomad_import, roots: [nomad01=nomad/nomad_cni], addresses: {nomad01: 10.90.0.11}, vip: 10.90.0.20/24}
op nomad_plugins, of a spec: {request: {<<: *host, op: nomad_plugins, dest: plugins, dry_run: true}}
op nomad_up, one network: {request: {<<: *host, op: nomad_up, network: web, require_tools: true}, address: *address}
op nomad_check: {request: {<<: *host, op: nomad_check, network: web}, first: *up, address: *address}
op nomad_down: {request: {op: nomad_down, network: web}, first: *up, address: *address}

install, from the mirror: {run: install small.yml --kubeconfig $KUBECONFIG --source mirror --dry-run}
apply, with a backup: {run: apply site.yml --backup backup.json --atomic --kubeconfig $KUBECONFIG -o json}
apply, no such node: {run: apply racks.yml --kubeconfig $KUBECONFIG -o json}
import, for Puppet: {run: import --live --for puppet --kubeconfig $KUBECONFIG}
bgp map, live: {run: bgp map --kubeconfig $KUBECONFIG -o json}
doctor: {run: doctor --kubeconfig $KUBECONFIG -o json}
doctor, no cluster: {run: doctor --kubeconfig missing.conf}
op doctor:
  request:
    <<: &cluster {kubeconfig: $KUBECONFIG, context: $CONTEXT, timeout: 120}
    op: doctor
    fail_above: 90
    ignore: [component-not-ready]
op status, drift: {request: {<<: *cluster, op: status, inventory: {tiers: {late: {}}}, name: later}}
op bgp_map, live: {request: {<<: *cluster, op: bgp_map}}
op can_reach, live: {request: {<<: [*cluster, *policy], op: can_reach, from: shop/web, to: shop/api, port: tcp/80}}
op map, live: {request: {<<: [*cluster, *policy], op: map}}
op policy_diff, live: {request: {<<: [*cluster, *policy], op: policy_diff, prune: true, name: later}}
op apply, undoable:
  request: &undoable
    <<: *cluster
    op: apply
    inventory: {version: 3.31.7, tiers: {late: {}}}
    allow: [bgp-topology, foreign-install, host-lockout, unread-input]
    backup: other-backup.json
    atomic: true
    dry_run: true
op install, undoable: {request: {<<: *undoable, op: install, source: mirror}}
op rollback: {request: {<<: *cluster, op: rollback, backup: backup.json, allow: [drop-pools], wait: false, dry_run: true}}
rollback: {run: rollback backup.json --kubeconfig $KUBECONFIG -o json}
apply, after the backup: {run: apply site.yml moved.yml --kubeconfig $KUBECONFIG}
rollback, changed since: {run: rollback backup.json --kubeconfig $KUBECONFIG}
rollback, no backup: {run: rollback flows.json --kubeconfig $KUBECONFIG}
