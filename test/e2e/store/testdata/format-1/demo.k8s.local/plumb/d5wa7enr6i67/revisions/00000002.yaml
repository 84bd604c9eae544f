format: 1
write: 7j6uxpoaapz6
name: demo.k8s.local
owner: c-abcdefgh2345
home: 0f3a
documents:
  - kind: Cluster
    name: demo.k8s.local
    text: |
      # Ours.
      kind: Cluster
  - kind: InstanceGroup
    name: nodes
    text: |
      kind: InstanceGroup
      spec:
        minSize: 3
