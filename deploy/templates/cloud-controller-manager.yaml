{{- if ne .Values.controller "operator" }}
{{- $own := .Values.cloudControllerManager }}
{{- $file := ternary "cloud.conf" "vsphere.conf" (eq .Values.controller "openstack") }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "plumb.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "plumb.selector" . | nindent 6 }}
  template:
    metadata:
      {{- include "plumb.podMetadata" . | nindent 6 }}
    spec:
      {{- include "plumb.pod" . | nindent 6 }}
      priorityClassName: system-cluster-critical
      # Until it has initialised the Nodes, there is neither a pod network nor cluster DNS.
      hostNetwork: true
      dnsPolicy: Default
      nodeSelector:
        {{- toYaml $own.nodeSelector | nindent 8 }}
      tolerations:
        - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists}
        - {key: node.kubernetes.io/not-ready, operator: Exists}
        - {key: node.kubernetes.io/network-unavailable, operator: Exists}
        - {key: node-role.kubernetes.io/control-plane, operator: Exists}
        - {key: CriticalAddonsOnly, operator: Exists}
        {{- with .Values.tolerations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - name: config
          secret: {secretName: {{ quote $own.configSecret }}}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      containers:
        - {{ include "plumb.container" . | indent 10 | trim }}
          args:
            - cloud-controller-manager
            - --cloud-provider={{ .Values.controller }}
            - {{ printf "--cloud-config=%s/%s" $own.configDirectory $file | quote }}
            - {{ print "--cluster-name=" $own.clusterName | quote }}
            - --bind-address={{ $own.bindAddress }}
            - --secure-port={{ $own.port }}
            {{- with .Values.owner }}
            - --owner={{ . }}
            {{- end }}
            {{- with .Values.extraArgs }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          volumeMounts:
            - {name: config, mountPath: {{ quote $own.configDirectory }}, readOnly: true}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ $own.port }}}
          {{- range list "livenessProbe" "readinessProbe" }}
          {{ . }}:
            httpGet: {scheme: HTTPS, host: 127.0.0.1, path: /healthz, port: metrics}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          {{- end }}
{{- end }}
