{{- /* The rights are those of the plain files, under the release's name, so that releases never share an object. */}}
{{- $name := .Release.Name }}
{{- $own := .Values.cloudControllerManager }}
{{- $files := list "rbac.yaml" }}
{{- if ne .Values.controller "operator" }}
  {{- $files = list "ccm/rbac.yaml" }}
  {{- if and (eq .Values.controller "vsphere") $own.vsphereSecrets }}
    {{- $files = append $files "ccm/vsphere-secret.yaml" }}
  {{- end }}
  {{- if contains "--use-service-account-credentials" (toJson .Values.extraArgs) }}
    {{- $files = append $files "ccm/service-account-credentials.yaml" }}
  {{- end }}
{{- end }}

{{- range $file := $files }}
{{- range $.Files.Get $file | replace "[vsphere-cloud-secret]" (toJson $own.vsphereSecrets) | splitList "\n---\n" }}
  {{- $object := fromYaml . }}
  {{- range compact (list $object.metadata $object.roleRef) }}
    {{- $_ := set . "name" (regexReplaceAllLiteral "^(plumb-operator|(plumb-)?cloud-controller-manager|plumb)" .name $name) }}
  {{- end }}
  {{- if or (eq $object.kind "ServiceAccount") (eq (toString $object.metadata.namespace) "plumb-system") }}
    {{- $_ := set $object.metadata "namespace" $.Release.Namespace }}
  {{- end }}
  {{- if $object.subjects }}
    {{- $_ := set $object "subjects" (list (dict "kind" "ServiceAccount" "name" $name "namespace" $.Release.Namespace)) }}
  {{- end }}

  {{- if and (eq $file "rbac.yaml") (eq $object.kind "ClusterRoleBinding") (eq $object.metadata.name $name) $.Values.operator.namespaces }}
    {{- range $.Values.operator.namespaces }}
---
{{ merge (dict "kind" "RoleBinding" "metadata" (dict "namespace" .)) (deepCopy $object) | toYaml }}
    {{- end }}
  {{- else if ne $object.kind "Namespace" }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}
{{- end }}

{{- if and (eq .Values.controller "operator") .Values.operator.namespaces }}
---
# What Cluster API's machines depend on, and no namespace holds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-shared
rules:
  - apiGroups: [vsphere.plumb.dev]
    resources: [vsphereclusteridentities, vspheredeploymentzones, vspherefailuredomains]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-shared
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-shared}
subjects:
  - {kind: ServiceAccount, name: {{ quote $name }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
