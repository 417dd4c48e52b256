#!/usr/bin/env python3
"""Write a repository in which a few files are Calico's.

usage: make_repository.py FOLDER mixed|workloads OTHERS OURS

Calico's files are policies in FOLDER/network. The others are Deployments and
Services, or a mix with about the shares that public repositories with Calico
have. `validate FOLDER` finds nothing.
"""

import sys
from pathlib import Path

POLICY = """\
apiVersion: projectcalico.org/v3
kind: NetworkPolicy
metadata:
  name: {app}
  namespace: {namespace}
spec:
  selector: app == '{app}'
  types: [Ingress]
  ingress:
    - action: Allow
      protocol: TCP
      source:
        selector: role == 'gateway'
      destination:
        ports: [8080]
"""

HEAD = "apiVersion: {api}\nkind: {kind}\nmetadata:\n  name: {{app}}\n  namespace: {{namespace}}\n"
SETTINGS = "".join(f"  setting_{number}: value-{number}\n" for number in range(40))

DEPLOYMENT = HEAD.format(api="apps/v1", kind="Deployment") + (
    """\
spec:
  replicas: 2
  selector:
    matchLabels:
      app: {app}
  template:
    metadata:
      labels:
        app: {app}
    spec:
      containers:
        - name: main
          image: registry.example/{app}:1.4.2
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
          env:
"""
    + "".join(f"            - name: OPTION_{n}\n              value: text-{n}\n" for n in range(8))
)
SERVICE = HEAD.format(api="v1", kind="Service") + (
    "spec:\n  selector:\n    app: {app}\n  ports:\n    - port: 80\n      targetPort: 8080\n"
)
CONFIG_MAP = HEAD.format(api="v1", kind="ConfigMap") + "data:\n" + SETTINGS
RELEASE = HEAD.format(api="helm.toolkit.fluxcd.io/v2", kind="HelmRelease") + "spec:\n" + SETTINGS
TEMPLATE = "{{{{- if .Values.enabled }}}}\n" + DEPLOYMENT + "{{{{- end }}}}\n"
KUSTOMIZATION = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n"
DASHBOARD = '{{"panels": [\n' + '  {{"title": "{app}", "type": "graph"}},\n' * 100 + "  null\n]}}\n"
CODE = "// Serves {app}.\n" + "func handle(request Request) error {{ return nil }}\n" * 80

# The files of one application's folder.
MIXES = {
    "workloads": {"deployment.yaml": DEPLOYMENT, "service.yaml": SERVICE},
    "mixed": {
        "deployment.yaml": DEPLOYMENT,
        "service.yaml": SERVICE,
        "config.yaml": CONFIG_MAP,
        "release.yaml": RELEASE,
        "kustomization.yaml": KUSTOMIZATION,
        "dashboard.json": DASHBOARD,
        "chart/Chart.yaml": "apiVersion: v2\nname: {app}\nversion: 1.0.0\n",
        "chart/values.yaml": "enabled: true\nsettings:\n" + SETTINGS,
        **{f"chart/templates/part-{number}.yaml": TEMPLATE for number in range(4)},
        **{f"src/part-{number}.go": CODE for number in range(8)},
    },
}


def write(path: Path, text: str, number: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.format(app=f"app-{number}", namespace=f"team-{number // 10}"))


def main(folder: str, mix: str, others: str, ours: str) -> None:
    files = list(MIXES[mix].items())
    for index in range(int(others)):
        number, slot = divmod(index, len(files))
        name, text = files[slot]
        write(Path(folder, f"apps/app-{number}", name), text, number)
    for number in range(int(ours)):
        write(Path(folder, f"network/app-{number}.yaml"), POLICY, number)


if __name__ == "__main__":
    if len(sys.argv) != 5 or sys.argv[2] not in MIXES:
        sys.exit(__doc__)
    main(*sys.argv[1:])
