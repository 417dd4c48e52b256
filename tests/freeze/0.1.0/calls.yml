# Made in this order, in a copy of files/, with a cluster that starts empty. answers.txt has what came of them.
#
#   run       a command line
#   request   a request that sets every field of its operation. It must succeed, unless it is marked `refused`
#   depth     how many levels of the answer are calicogen's own
#   address   runs in a network namespace that has this address

render: {run: render cluster.yml -o json}
render, invalid: {run: render invalid.yml}
render, no file: {run: render missing.yml}
validate: {run: validate cluster.yml -o json}
validate, invalid: {run: validate invalid.yml -o json}
validate, sarif: {run: validate invalid.yml -o sarif}
validate, warned: {run: validate warned.yml -o json}
validate, warnings denied: {run: validate warned.yml --deny-warnings}
validate, no file: {run: validate missing.yml}
validate, own CRDs: {run: validate bundle/backup.yml --crds bundle/crds.yml --target bootstrap}
no such flag: {run: validate --dance}
no input: {run: validate}
explain: {run: explain Installation.calicoNetwork.mtu}
explain, no topic: {run: explain dance}
schema: {run: schema, depth: 2}
import: {run: import cluster.yml}
images: {run: images --release 3.31.7 -o json}
completions: {run: completions bash}
version: {run: --version}

can-reach, allowed: {run: policy can-reach shop.yml --from shop/web --to shop/api --port tcp/3000 -o json}
can-reach, denied: {run: policy can-reach shop.yml --from shop/web --to shop/db --port tcp/5432 -o json}
can-reach, invalid: {run: policy can-reach invalid.yml --from shop/web --to shop/db --port tcp/5432}
policy map: {run: policy map shop.yml -o json}
policy tables: {run: policy tables shop.yml -o json}
policy diff: {run: policy diff shop.yml --after opening.yml -o json}
policy diff, none: {run: policy diff shop.yml --before opening.yml --after opening.yml}

crds lock: {run: crds lock bundle/crds.yml --dry-run --update --source $SOURCE}
crds build: {run: crds build bundle/crds.yml --target bootstrap --out-file built.yaml}
crds build, stale: {run: crds build bundle/crds.yml --target bootstrap --out-file missing.yaml --check}
crds diff: {run: crds diff bundle/vendor/backups.yaml bundle/next.yaml -o json}
crds diff, none: {run: crds diff bundle/vendor/backups.yaml bundle/vendor/backups.yaml}

nomad plan: {run: nomad plan nomad/site.yml --dry-run}
nomad plan, unpinned: {run: nomad plan nomad/unpinned.yml --dry-run}
nomad render: {run: nomad render nomad/site.yml --host nomad01 --out-dir rendered}
nomad import, nothing to import: {run: nomad import nomad01=nomad/host --address nomad01=10.90.0.11}
nomad plugins: {run: nomad plugins nomad/site.yml --dest plugins --dry-run}
nomad check: {run: nomad check nomad/site.yml --host nomad01, address: 10.90.0.11/24}

op render:
  request: &checked
    op: render
    inventory: [{installation: true}, "api_server: true"]
    release: "3.31"
    ignore: [dns-cut-off]
    secrets: [hunter2]
op render, invalid: {request: {op: render, inventory: {tiers: {a: {order: first}}}}, refused: true}
op dance: {request: {op: dance}, refused: true}
op to_yaml: {request: {<<: *checked, op: to_yaml}}
op files: {request: {<<: *checked, op: files, format: yaml}}
op files, json: {request: {<<: *checked, op: files, format: json}}
op section: {request: {<<: *checked, op: section, section: installation, settings: {registry: a.example/}}}
op validate: {request: {<<: *checked, op: validate}}
op import: {request: {<<: *checked, op: import}, depth: 2}
op images: {request: {<<: *checked, op: images, all: true, operator_version: v1.40.15}}
op schema: {request: {op: schema, release: "3.31"}, depth: 2}
op explain: {request: {op: explain, topic: dns-cut-off, release: "3.31"}}
op version: {request: {op: version}}
op can_reach:
  request:
    <<: [{inventory: &pods {workloads: {shop/web: {}, shop/api: {}}}}, *checked]
    op: can_reach
    from: shop/web
    to: shop/api
    port: tcp/80
    source_port: 40000
    ip_version: 4
    staged: true
op map: {request: &map {op: map, inventory: *pods, namespaces: [shop], format: json, staged: true}}
op map, text: {request: {<<: *map, format: text}}
op crds_build: {request: {op: crds_build, crds: bundle/crds.yml, target: bootstrap, offline: true, source: $SOURCE}}
op crds_diff:
  request:
    op: crds_diff
    old: bundle/crds.yml
    new: bundle/next.yaml
    spec: bundle/crds.yml
    target: bootstrap
    offline: true
    source: $SOURCE
op nomad_host:
  request:
    op: nomad_host
    spec: &site
      hosts: {nomad01: {address: 10.90.0.11, slot: 0}}
      networks: {web: {cidr: 192.168.3.0/24, slots: 8}}
      attachment: macvlan
      ingress: {vip: 10.90.0.20/24, hosts: {ingress01: {address: 10.90.0.21}}}
    host: nomad01
    program: /usr/bin/calicogen
    devices: [eth0]
    has_nomad: true
    inspect: false
op nomad_host, ingress: {request: {op: nomad_host, spec: *site, host: ingress01}}
op nomad_plugins: {request: {op: nomad_plugins, plugins: {version: 1.4.0}, dest: plugins, arch: amd64, dry_run: true}}
op nomad_up: {request: {op: nomad_up, spec: *site, host: nomad01, dry_run: true}, address: 10.90.0.11/24}
calicoctl: {run: calicoctl --release 3.31.7 --dest calicoctl --source $SOURCE -o json}
op calicoctl:
  request:
    op: calicoctl
    release: 3.31.7
    dest: calicoctl
    arch: arm64
    source: $SOURCE
    sha256: "5f4b89f33708dc69c83c6cc265c6c53afe0dc81f4532fe885cf6df2ff6bc2b0e"
    dry_run: true

status, no Calico: {run: status --kubeconfig $KUBECONFIG -o json}
status, no cluster: {run: status --kubeconfig missing.conf}
crds apply: {run: crds apply bundle/crds.yml --target bootstrap --kubeconfig $KUBECONFIG -o json}
crds apply, guarded: {run: crds apply bundle/next.yaml --kubeconfig $KUBECONFIG}
op crds_apply:
  request:
    <<: &cluster {kubeconfig: $KUBECONFIG, context: $CONTEXT, timeout: 120}
    op: crds_apply
    crds: [bundle/next.yaml]
    create_only: false
    allow: [data-loss]
    offline: true
    source: $SOURCE
    dry_run: true
op crds_apply, a spec: {request: {<<: *cluster, op: crds_apply, crds: bundle/crds.yml, target: bootstrap}}
op install:
  request:
    <<: &converge
      <<: *cluster
      inventory: {global_network_sets: {banks: {nets: [192.0.2.0/24]}}}
      release: 3.31.7
      ignore: [dns-cut-off]
      secrets: [hunter2]
      name: site
      allow: [pool-cidr, block-size, encapsulation, nat-outgoing, dataplane, install-mode, drop-pools, pool-in-use,
              downgrade, takeover, prune-all]
      prune: true
      wait: false
      dry_run: true
    op: install
    mode: operator
    source: $SOURCE
    sha256: {}
    wait_for_node: n1
install, invalid: {run: install invalid.yml --kubeconfig $KUBECONFIG --source $SOURCE}
install: {run: install small.yml --mode manifest --kubeconfig $KUBECONFIG --source $SOURCE -o json}
op status: {request: {<<: *cluster, op: status, wait: false}}
op import_live: {request: {<<: *cluster, op: import_live}, depth: 2}
op diff: {request: {<<: *converge, op: diff, absent: false}}
op apply: {request: {<<: *converge, op: apply, absent: false}}
status: {run: status small.yml --kubeconfig $KUBECONFIG -o json}
import, live: {run: import --live --kubeconfig $KUBECONFIG}
diff, none: {run: diff small.yml --kubeconfig $KUBECONFIG -o json}
diff: {run: diff small.yml opening.yml --kubeconfig $KUBECONFIG -o json}
diff, invalid: {run: diff invalid.yml --kubeconfig $KUBECONFIG}
apply: {run: apply small.yml opening.yml --kubeconfig $KUBECONFIG -o json}
apply, guarded: {run: apply small.yml --name other --kubeconfig $KUBECONFIG}
apply, invalid: {run: apply invalid.yml --kubeconfig $KUBECONFIG}
apply, no cluster: {run: apply small.yml --kubeconfig missing.conf}
apply, absent: {run: apply small.yml --absent --kubeconfig $KUBECONFIG -o json}
