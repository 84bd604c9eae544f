  # Part of a Cluster's spec: the test's mirror, and the patience that an emulated machine needs.
  assets:
    fileRepository: http://198.51.100.1:5001
    containerRegistry: 198.51.100.1:5001
  kubeControllerManager:
    nodeMonitorGracePeriod: 5m
    leaderElection: {leaderElectLeaseDuration: 120s, leaderElectRenewDeadlineDuration: 100s, leaderElectRetryPeriod: 20s}
  kubeScheduler:
    leaderElection: {leaderElectLeaseDuration: 120s, leaderElectRenewDeadlineDuration: 100s, leaderElectRetryPeriod: 20s}
  fileAssets:
    - path: /etc/containerd/certs.d/198.51.100.1:5001/hosts.toml
      content: '[host."http://198.51.100.1:5001"]'
    - path: /etc/plumb/patches/etcd1.yaml
      roles: [ControlPlane]
      content: |
        spec: {containers: [{name: etcd, livenessProbe: null, startupProbe: null, readinessProbe: {httpGet: {path: /health}, periodSeconds: 10, failureThreshold: 60}}]}
    - path: /etc/plumb/patches/kube-apiserver1.yaml
      roles: [ControlPlane]
      content: |
        spec: {containers: [{name: kube-apiserver, livenessProbe: null, startupProbe: null, readinessProbe: {periodSeconds: 10, failureThreshold: 60}}]}
    - path: /etc/plumb/patches/kube-controller-manager1.yaml
      roles: [ControlPlane]
      content: |
        spec: {containers: [{name: kube-controller-manager, livenessProbe: null, startupProbe: {failureThreshold: 90}}]}
    - path: /etc/plumb/patches/kube-scheduler1.yaml
      roles: [ControlPlane]
      content: |
        spec: {containers: [{name: kube-scheduler, livenessProbe: null, startupProbe: {failureThreshold: 90}, readinessProbe: {periodSeconds: 10, failureThreshold: 60}}]}
