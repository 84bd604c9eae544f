format: 2
name: shop.example
owner: c-earlier
home: 0f3a
backupStores: [s3://backups]
keys:
  - backups: 9159560bcd1a46c8f45feed268eec6577a843df74529b169ae3f49d1ef784a8c
    secrets: 3a181b651e412b983d37516ed2ea8afc3e026a5de4c9d6a2565382d86b320599
