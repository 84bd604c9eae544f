# On every Node, a pod that answers with that Node's name.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      tolerations: [{key: node-role.kubernetes.io/control-plane}]
      containers:
        - name: web
          image: 198.51.100.1:5001/pause:web
          command: [busybox, sh, -c, "busybox mkdir /www && echo $NODE > /www/index.html && exec busybox httpd -f -p 8080 -h /www"]
          env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: LoadBalancer
  selector: {app: web}
  ports: [{port: 80, targetPort: 8080}]
