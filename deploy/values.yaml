# What this release runs: operator, or the cloud controller manager for openstack or vsphere.
controller: operator

image:
  # Required: where you pushed the image that make dist builds, without its tag.
  repository: ""
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Marks the resources in the cloud, so never change it, and never share it. The operator needs one.
# A cloud controller manager derives its own from the cluster.
owner: ""

operator:
  # Only the holder of the Lease acts.
  replicas: 1
  # Empty means all. Otherwise its rights are bound in these alone.
  namespaces: []

cloudControllerManager:
  # The Secret, in the release's namespace, with the key cloud.conf or vsphere.conf. It is mounted at configDirectory.
  configSecret: cloud-config
  configDirectory: /etc/config
  # The Secrets in kube-system that a vsphere.conf names.
  vsphereSecrets: [vsphere-cloud-secret]
  # Part of the names of load balancers: keep the one that the cluster had.
  clusterName: kubernetes
  # Where /healthz and /metrics are served, on the host's network. 0.0.0.0 lets Prometheus in.
  bindAddress: 127.0.0.1
  port: 10258
  nodeSelector:
    node-role.kubernetes.io/control-plane: ""

# They cover the measured peak with 2,000 objects, or with 500 Nodes and 200 Services.
resources:
  requests:
    cpu: 50m
    memory: 160Mi

# Makes a PrometheusRule of alerts.yaml, which needs the Prometheus operator.
alerts:
  enabled: false
  labels: {}

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
# For the operator.
nodeSelector: {}
# Beside those that a cloud controller manager always has.
tolerations: []
