# The image that you built from the package's Dockerfile, in a registry that your cluster can pull from. Required.
image: ""
imagePullSecrets: []

# The text of monitor.yaml, as with: --set-file config=monitor.yaml. Required.
config: ""
# The files that it names, such as manifests, by file name. They are mounted beside it.
files: {}

# A Secret whose keys become files in /run/secrets/mcp-monitor, for { file: PATH }. A change needs no restart.
secretFiles: ""
# A Secret whose keys become environment variables, for { env: NAME }. A change needs a restart.
secretEnv: ""

# For the ServiceMonitor and the PrometheusRule: what your Prometheus selects them by, such as { release: prometheus }.
selectedBy: {}
# The rules count minutes, so scrape at least once in each.
scrapeInterval: 30s

# Turn it off where another release has the rules, or where you load rules of your own.
rules: true
# A ConfigMap of the runbooks, for Prometheus to serve.
runbooks: true
# A ConfigMap of the dashboard, with the label that Grafana's sidecar looks for.
dashboard: true

# More of the monitor's options, such as [--traces, "http://collector:4318"].
args: []
resources:
  requests: { cpu: 50m, memory: 128Mi }
  limits: { memory: 512Mi }
