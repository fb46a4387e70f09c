{{- define "selector" -}}
app.kubernetes.io/name: mcp-monitor
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root, a suffix for the name, and more labels. */}}
{{- define "metadata" -}}
{{- $root := index . 0 -}}
name: {{ print $root.Release.Name (index . 1) | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "selector" $root | nindent 2 }}
  {{- range $name, $value := index . 2 }}
  {{ $name }}: {{ $value | quote }}
  {{- end }}
{{- end }}
