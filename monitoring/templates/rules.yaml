{{- if .Values.rules }}
{{- range $path, $_ := .Files.Glob "rules/*.yml" }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "metadata" (list $ (print "-" (base $path | trimSuffix ".yml")) $.Values.selectedBy) | nindent 2 }}
spec:
  {{- $.Files.Get $path | nindent 2 }}
{{- end }}
{{- end }}
