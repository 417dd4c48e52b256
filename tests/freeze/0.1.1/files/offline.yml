version: 3.31.7
installation: {registry: registry.example.com/, image_path: mirror}
