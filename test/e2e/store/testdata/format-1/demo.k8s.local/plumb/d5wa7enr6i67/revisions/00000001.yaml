format: 1
write: szs3zox7dzi4
name: demo.k8s.local
owner: c-abcdefgh2345
home: 0f3a
documents:
  - kind: Cluster
    name: demo.k8s.local
    text: |
      # Ours.
      kind: Cluster
