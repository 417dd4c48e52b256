network_policies:
  shop/opening: {order: 1, selector: {app: cache}, ingress: [{action: Allow, ports: [6380]}]}
