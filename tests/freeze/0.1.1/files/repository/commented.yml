# tiers: {late: {}}
