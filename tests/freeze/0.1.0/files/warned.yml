installation: true
whisker: true
checks: {whisker-without-goldmane: warning}
