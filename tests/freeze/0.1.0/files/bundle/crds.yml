sources:
  backups:
    file: vendor/backups.yaml
    labels: {app.kubernetes.io/part-of: platform}
  calico:
    calico: "3.32"
    include: ["ippools.*", "*networksets.*"]
targets:
  bootstrap: [backups]
