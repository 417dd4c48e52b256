workloads: {shop/web: {labels: {app: web}}, shop/api: {labels: {app: api}}}
