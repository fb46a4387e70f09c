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
  {{- range $name, $value := merge (dict) (index . 2 | default dict) (include "selector" $root | fromYaml) }}
  {{ $name | quote }}: {{ $value | quote }}
  {{- end }}
{{- end }}
