{{- if eq .Values.controller "operator" }}
{{- $args := list "operator" "--leader-elect" (print "--leader-election-namespace=" .Release.Namespace) "--health-probe-bind-address=:8081" "--metrics-bind-address=:8080" }}
{{- if .Values.owner }}
  {{- $args = append $args (print "--owner=" .Values.owner) }}
{{- else if not (contains "PLUMB_OWNER" (toJson .Values.extraEnv)) }}
  {{- fail "set owner to a name for this installation, such as prod; it marks the resources in the cloud" }}
{{- end }}
{{- range .Values.operator.namespaces }}
  {{- $args = append $args (print "--namespace=" .) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plumb.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels:
      {{- include "plumb.selector" . | nindent 6 }}
  template:
    metadata:
      {{- include "plumb.podMetadata" . | nindent 6 }}
    spec:
      {{- include "plumb.pod" . | nindent 6 }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - {{ include "plumb.container" . | indent 10 | trim }}
          args:
            {{- concat $args .Values.extraArgs | toYaml | nindent 12 }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
{{- end }}
