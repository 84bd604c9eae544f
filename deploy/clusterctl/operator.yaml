apiVersion: apps/v1
kind: Deployment
metadata:
  name: plumb-operator
  namespace: plumb-system
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: plumb-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: plumb-operator}
    spec:
      serviceAccountName: plumb-operator
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
      containers:
        - name: manager
          image: ${PLUMB_IMAGE}
          args:
            - operator
            - --owner=${PLUMB_OWNER}
            - --leader-elect
            - --health-probe-bind-address=:8081
          livenessProbe:
            httpGet: {path: /healthz, port: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
          resources:
            requests: {cpu: 50m, memory: 160Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile: {type: RuntimeDefault}
