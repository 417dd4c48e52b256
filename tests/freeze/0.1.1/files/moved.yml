nodes: {n1: {labels: {rack: r2}}}
