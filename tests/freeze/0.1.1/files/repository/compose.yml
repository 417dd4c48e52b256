services:
  web: {image: web}
