version: 5
hierarchy:
  - {name: site, path: "site/%{facts.site}.yaml"}
  - {name: common, path: common.yaml}
