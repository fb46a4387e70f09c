apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "metadata" (list . "" dict) | nindent 2 }}
data:
  {{- $config := required "give the monitor's config: --set-file config=monitor.yaml" .Values.config }}
  {{- if hasKey (.Values.files | default dict) "monitor.yaml" }}
  {{- fail "files: monitor.yaml is the name of the config, so give it with --set-file config=monitor.yaml" }}
  {{- end }}
  {{- range $name, $text := merge (dict "monitor.yaml" $config) .Values.files }}
  {{- if not (kindIs "string" $text) }}
  {{- fail (printf "files.%s is not the text of a file: put a backslash before each dot in its name" $name) }}
  {{- end }}
  {{- if not (regexMatch "^[-._a-zA-Z0-9]+$" $name) }}
  {{- fail (printf "files: name %q by its file name alone, in letters, digits, '-', '_' and '.'" $name) }}
  {{- end }}
  {{ $name | quote }}: {{ toJson $text }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" (list . "" dict) | nindent 2 }}
spec:
  # A second would make every call twice. For another vantage point, install another release.
  replicas: 1
  selector:
    matchLabels:
      {{- include "selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "selector" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: monitor
          image: {{ required "give the image that you built: --set image=REGISTRY/mcp-monitor:TAG" .Values.image | quote }}
          # Nothing signals a pod when its ConfigMap changes. A restart would lose the counters, and the manifests of a rollout.
          args: {{ concat (list "--config" "/etc/mcp-monitor/monitor.yaml" "--watch") .Values.args | toStrings | toJson }}
          {{- with .Values.secretEnv }}
          envFrom: [{ secretRef: { name: {{ quote . }} } }]
          {{- end }}
          ports: [{ name: metrics, containerPort: 9464 }]
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          # Whole folders, because a file that is mounted by subPath is never updated.
          volumeMounts:
            - { name: config, mountPath: /etc/mcp-monitor, readOnly: true }
            {{- if .Values.secretFiles }}
            - { name: secrets, mountPath: /run/secrets/mcp-monitor, readOnly: true }
            {{- end }}
      volumes:
        - { name: config, configMap: { name: {{ .Release.Name | quote }} } }
        {{- with .Values.secretFiles }}
        - { name: secrets, secret: { secretName: {{ quote . }} } }
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "metadata" (list . "" dict) | nindent 2 }}
spec:
  selector:
    {{- include "selector" . | nindent 4 }}
  ports: [{ name: metrics, port: 9464, targetPort: metrics }]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "metadata" (list . "" .Values.selectedBy) | nindent 2 }}
spec:
  # The rules know the monitor as job="mcp-monitor", whatever the release is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "selector" . | nindent 6 }}
  endpoints:
    # The monitor's `server` and `vantage` must outlast any target label of the same name.
    - { port: metrics, interval: {{ .Values.scrapeInterval | quote }}, honorLabels: true }
