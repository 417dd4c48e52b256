network_policies:
  shop/closing: {order: 1, selector: {app: api}, ingress: [{action: Deny}]}
