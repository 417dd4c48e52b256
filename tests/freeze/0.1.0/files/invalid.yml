tiers: {a: {order: first}}
