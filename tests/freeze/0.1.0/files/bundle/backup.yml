apiVersion: platform.example.org/v1
kind: Backup
metadata: {name: nightly, namespace: shop}
spec: {everyHours: 24}
