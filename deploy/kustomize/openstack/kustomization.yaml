resources: [manifests.yaml]
images:
  # Name the repository to which you pushed the image.
  - {name: plumb-controller, newName: registry.example/plumb-controller}
