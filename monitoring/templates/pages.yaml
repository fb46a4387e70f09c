{{- if .Values.runbooks }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "metadata" (list . "-runbooks" dict) | nindent 2 }}
data:
  {{- (.Files.Glob "runbooks/*.md").AsConfig | nindent 2 }}
{{- end }}
{{- if .Values.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "metadata" (list . "-dashboard" (dict "grafana_dashboard" "1")) | nindent 2 }}
data:
  mcp.json: {{ .Files.Get "dashboard.json" | toJson }}
{{- end }}
