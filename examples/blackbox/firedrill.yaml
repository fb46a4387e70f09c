# Which faults does an HTTP check miss? With Prometheus, Alertmanager and blackbox_exporter on PATH, in this folder:
#   mcp-firedrill run scenarios --backend live
# Both checks catch a stopped server. Only the handshake catches expired tokens. Neither catches a failing or missing tool.
# Times are in seconds, so that it is over in about a minute.
rules: rules.yml
alertmanager: { file: alertmanager.yml, placeholders: filled }
intervals: { scrape: 2s, evaluation: 2s, probe: 2s }
page: { within: 15s, receiver: oncall }

# The server exports nothing: the two checks are all that this team has.
metrics: {}
exporters:
  health:
    command: &blackbox [blackbox_exporter, --config.file=blackbox.yml, "--web.listen-address={{listen}}"]
    path: /probe?module=http_2xx&target={{origin}}/healthz
    labels: { job: blackbox }
  handshake:
    command: *blackbox
    path: /probe?module=mcp_initialize&target={{url}}
    labels: { job: blackbox }
