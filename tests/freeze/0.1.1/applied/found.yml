{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: shop}, data: {theirs: a}}
---
{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {zone: a}}}
