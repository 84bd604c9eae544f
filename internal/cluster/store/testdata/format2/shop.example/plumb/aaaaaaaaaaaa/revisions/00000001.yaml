format: 2
write: bbbbbbbbbbbb
name: shop.example
owner: c-present
home: 0f3a
status:
  kubernetesVersion: 1.33.4
  upgradingTo: 1.34.3
  backupStores: [swift://backups]
  etcdVolumes: [az1.etcd-main]
  rotations: 1
  rotation: issue
  replacedCredentials: {old: new}
  restore: {id: cccccccccccc, backup: a-copy, source: a-backup, from: other.example, otherKeys: true}
documents: []
