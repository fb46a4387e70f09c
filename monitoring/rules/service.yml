# For the service's owner. A `cause` pages before a `probe`, and that before a `symptom`. Each also outlasts the next,
# so that alertmanager.yml can hold the others back from the first minute to the last.
groups:
  - name: mcp-probes
    rules:
      # Counting minutes catches a fault that comes and goes, which would keep resetting a `for`.
      # A forbidden tool is left out: it has its own page, and must not hide an outage.
      - record: vantage:mcp_probe_failed_minutes:10m
        expr: |
          sum_over_time(
            max by (server, vantage) (
              (
                mcp_probe_outcome{outcome!="ok"}
                  unless on (server, vantage) mcp_contract_findings{kind=~"forbidden_present|unapproved_tool"} == 1
              ) or 0 * mcp_live
            )[10m:1m]
          )

      - alert: MCPNoReadyReplica
        expr: max by (server) (mcp_ready) == 0
        for: 2m
        keep_firing_for: 10m
        labels: { severity: page, owner: service, area: server, tier: cause }
        annotations:
          summary: "No replica of {{ $labels.server }} is ready"
          error_class: not_ready
          runbook_url: "{{ $externalURL }}/user/MCPNoReadyReplica.md"
          # Looked up when the page is sent, so that no label has to carry them, and the lack of one stops no page.
          <<: &about_server
            protocol: >-
              {{ range $i, $one := printf `group by (protocol) (rate(mcp_requests_total{server=%q, outcome!="ok", protocol!=""}[5m]) > 0)
              or on () group by (protocol) (max_over_time(mcp_probe_protocol{server=%q, protocol!=""}[1h]) == 1)`
              $labels.server $labels.server | query | sortByLabel "protocol" }}{{ if $i }}, {{ end }}{{ $one.Labels.protocol }}{{ end }}
            deployment: >-
              {{ range $i, $one := printf `group by (deployment) (last_over_time(mcp_server_info{server=%q, deployment!=""}[1h]))`
              $labels.server | query | sortByLabel "deployment" }}{{ if $i }}, {{ end }}{{ $one.Labels.deployment }}{{ end }}
            region: >-
              {{ range $i, $one := printf `group by (region) (last_over_time(mcp_server_info{server=%q, region!=""}[1h]))`
              $labels.server | query | sortByLabel "region" }}{{ if $i }}, {{ end }}{{ $one.Labels.region }}{{ end }}
            traces: >-
              {{ with $labels.server }}{ span.firedrill.server = {{ printf "%q" . }} && (status = error || duration > 5s) }{{ end }}

      # Pages take their error class from this, and blank the label: otherwise each change would be a new alert.
      - record: server:mcp_probe_commonest_failure:10m
        expr: topk by (server) (1, sum by (server, outcome) (sum_over_time(mcp_probe_outcome{outcome!="ok"}[10m])))

      # A vantage whose name starts with "replica" goes straight to one. All the others take the agents' way.
      - alert: MCPEdgeFailing
        expr: |
          server:mcp_probe_commonest_failure:10m
            and on (server) min by (server) (vantage:mcp_probe_failed_minutes:10m{vantage!~"replica.*"}) >= 3
            and on (server) max by (server) (vantage:mcp_probe_failed_minutes:10m{vantage=~"replica.*"}) < 2
        labels: { severity: page, owner: service, area: edge, tier: cause, outcome: "" }
        annotations:
          summary: "{{ $labels.server }} fails through its gateway, while each replica is well"
          error_class: "{{ $labels.outcome }}"
          runbook_url: "{{ $externalURL }}/user/MCPEdgeFailing.md"
          <<: *about_server

      - alert: MCPProbeFailing
        expr: |
          server:mcp_probe_commonest_failure:10m
            and on (server) min by (server) (vantage:mcp_probe_failed_minutes:10m) >= 3
        for: 3m
        labels: { severity: page, owner: service, area: server, tier: probe, outcome: "" }
        annotations:
          summary: "{{ $labels.server }} fails its check from every vantage point"
          error_class: "{{ $labels.outcome }}"
          runbook_url: "{{ $externalURL }}/user/MCPProbeFailing.md"
          <<: *about_server

      - alert: MCPRequiredToolMissing
        expr: max by (server) (sum_over_time(mcp_contract_findings{kind="required_missing"}[10m:1m])) >= 3
        labels: { severity: page, owner: service, area: server, tier: cause }
        annotations:
          summary: "{{ $labels.server }} no longer lists a required tool"
          error_class: required_missing
          runbook_url: "{{ $externalURL }}/user/MCPRequiredToolMissing.md"
          <<: *about_server

      # Once is enough for these two.
      - alert: MCPForbiddenToolPresent
        expr: group by (server) (mcp_contract_findings{kind=~"forbidden_present|unapproved_tool"} == 1)
        keep_firing_for: 5m
        labels: { severity: page, owner: service, area: security }
        annotations:
          summary: "{{ $labels.server }} lists a tool that is forbidden, or that can change data and was never approved"
          error_class: forbidden_tool
          runbook_url: "{{ $externalURL }}/user/MCPForbiddenToolPresent.md"
          <<: *about_server

      - alert: MCPAnswersCrossed
        expr: group by (server) (mcp_contract_findings{kind="answers_crossed"} == 1)
        keep_firing_for: 10m
        labels: { severity: page, owner: service, area: security, tier: cause }
        annotations:
          summary: "{{ $labels.server }} gave one caller another's answer"
          error_class: answers_crossed
          runbook_url: "{{ $externalURL }}/user/MCPAnswersCrossed.md"
          <<: *about_server

      # The servers' own metrics say which ones exist. Where there are none, only the loss of every monitor shows.
      - alert: MCPMonitorDown
        expr: |
          (group by (server) (mcp_inflight_requests) unless on (server) rate(mcp_probes_total[5m]) > 0)
            or on () absent(mcp_probes_total)
        for: 5m
        labels: { severity: page, owner: service, area: monitoring }
        annotations:
          summary: 'Nothing checks {{ or $labels.server "any MCP server" }}, so most alerts cannot fire'
          error_class: unwatched
          runbook_url: "{{ $externalURL }}/user/MCPMonitorDown.md"
          <<: *about_server

      - alert: MCPVantageFailing
        expr: vantage:mcp_probe_failed_minutes:10m >= 3
        for: 15m
        labels: { severity: ticket, owner: service, area: server }
        annotations:
          summary: "{{ $labels.server }} fails its check from {{ $labels.vantage }}"
          runbook_url: "{{ $externalURL }}/user/MCPVantageFailing.md"

      - alert: MCPCatalogDrifted
        expr: |
          max by (server, kind) (
            mcp_contract_findings{kind=~"description_changed|schema_changed|version_changed|added|removed"}
          ) == 1
        for: 15m
        labels: { severity: ticket, owner: service, area: security }
        annotations:
          summary: "{{ $labels.server }} differs from its approved manifest: {{ $labels.kind }}"
          runbook_url: "{{ $externalURL }}/user/MCPCatalogDrifted.md"

      - alert: MCPProbeWarning
        expr: |
          max by (server, kind) (
            mcp_contract_findings{kind!~"description_changed|schema_changed|version_changed|added|removed"}
          ) == 1
        for: 30m
        labels: { severity: ticket, owner: service, area: server }
        annotations:
          summary: "The probe of {{ $labels.server }} keeps finding {{ $labels.kind }}"
          runbook_url: "{{ $externalURL }}/user/MCPProbeWarning.md"

  # Each ratio counts its traffic as at least 12 a minute, as the error budgets do.
  - name: mcp-traffic
    rules:
      - record: server:mcp_http_requests:floored_rate5m
        expr: clamp_min(sum by (server) (rate(mcp_http_requests_total[5m])), 0.2)

      - record: server:mcp_calls:floored_rate5m
        expr: clamp_min(sum by (server) (rate(mcp_requests_total{method="tools/call"}[5m])), 0.2)

      # By Little's law, how long a call that arrives now will take.
      - record: server:mcp_queue:seconds
        expr: sum by (server) (mcp_inflight_requests{method="tools/call"}) / server:mcp_calls:floored_rate5m

      # A 403 with no challenge is as likely to be about the Host or the Origin.
      - alert: MCPCredentialsRejected
        expr: |
          sum by (server) (rate(mcp_auth_failures_total{reason_class!="forbidden"}[5m]))
            / server:mcp_http_requests:floored_rate5m > 0.1
            or group by (server) (mcp_contract_findings{kind="auth_error_in_result"} == 1)
        for: 3m
        keep_firing_for: 8m
        labels: { severity: page, owner: service, area: identity, tier: cause }
        annotations:
          summary: "{{ $labels.server }} refuses its callers' credentials"
          error_class: credentials_rejected
          runbook_url: "{{ $externalURL }}/user/MCPCredentialsRejected.md"
          <<: *about_server

      - alert: MCPSessionsUnrecoverable
        expr: |
          sum by (server) (rate(mcp_http_requests_total{code="400"}[5m])) / server:mcp_http_requests:floored_rate5m > 0.1
            and on (server) mcp_contract_findings{kind="session_unrecoverable"} == 1
        labels: { severity: page, owner: service, area: server, tier: cause }
        annotations:
          summary: "{{ $labels.server }} answers lost sessions with a 400, so its clients never reconnect"
          error_class: session_unrecoverable
          runbook_url: "{{ $externalURL }}/user/MCPSessionsUnrecoverable.md"
          <<: *about_server

      # A 404 or a 409 is an answer. A failure that a retry or a fallback makes good burns no budget, and wakes nobody.
      - alert: MCPDependencyFailing
        expr: |
          sum by (server, dependency) (rate(mcp_downstream_duration_seconds_count{outcome!~"ok|protocol_error"}[5m]))
            / on (server) group_left server:mcp_calls:floored_rate5m > 0.1
            and on (server) mcp_slo:burn_rate:5m > 14.4
        for: 3m
        keep_firing_for: 8m
        labels: { severity: page, owner: service, area: server, tier: cause }
        annotations:
          summary: "{{ $labels.dependency }} fails {{ $value | humanizePercentage }} of the calls to {{ $labels.server }}"
          error_class: dependency_failing
          runbook_url: "{{ $externalURL }}/user/MCPDependencyFailing.md"
          <<: *about_server

      - alert: MCPResultsInvalid
        expr: |
          sum by (server, tool) (rate(mcp_result_validation_failures_total[5m]))
            / clamp_min(sum by (server, tool) (rate(mcp_client_requests_total[5m])), 0.2) > 0.1
        for: 3m
        keep_firing_for: 8m
        labels: { severity: page, owner: service, area: server, tier: cause }
        annotations:
          summary: "Results of {{ $labels.tool }} on {{ $labels.server }} break their schema"
          error_class: invalid_result
          runbook_url: "{{ $externalURL }}/user/MCPResultsInvalid.md"
          <<: *about_server

      # A step to a longer wait has left the window before `for` is over. Only a wait that keeps growing stays.
      # Where calls are always slow, the number in flight often rises for minutes by chance, but it doesn't double.
      - alert: MCPSaturated
        expr: |
          server:mcp_queue:seconds > 3 and deriv(server:mcp_queue:seconds[5m]) > 0.01
            and server:mcp_queue:seconds > 2 * avg_over_time(server:mcp_queue:seconds[1h])
        for: 5m
        keep_firing_for: 10m
        labels: { severity: page, owner: service, area: server, tier: cause }
        annotations:
          summary: "The queue of {{ $labels.server }} is {{ $value | humanizeDuration }} long, and growing"
          error_class: saturated
          runbook_url: "{{ $externalURL }}/user/MCPSaturated.md"
          <<: *about_server

      - alert: MCPToolFailing
        expr: |
          sum by (server, tool) (rate(mcp_requests_total{method="tools/call", outcome!~"ok|unknown_tool|caller_error"}[10m]))
            / clamp_min(sum by (server, tool) (rate(mcp_requests_total[10m])), 0.005) > 0.5
        for: 30m
        labels: { severity: ticket, owner: service, area: server }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls to {{ $labels.tool }} on {{ $labels.server }} fail"
          runbook_url: "{{ $externalURL }}/user/MCPToolFailing.md"

      # Prometheus 3 stores the bound as 5.0.
      - alert: MCPCallsSlow
        expr: |
          (
            sum by (server) (rate(mcp_request_duration_seconds_count{method="tools/call"}[5m]))
              - sum by (server) (rate(mcp_request_duration_seconds_bucket{method="tools/call", le=~"5(\\.0)?"}[5m]))
          ) / server:mcp_calls:floored_rate5m > 0.1
        for: 15m
        labels: { severity: ticket, owner: service, area: server }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls to {{ $labels.server }} take more than 5 seconds"
          runbook_url: "{{ $externalURL }}/user/MCPCallsSlow.md"

      # The server may well count more, as not every client exports metrics.
      - alert: MCPCallCountsDisagree
        expr: |
          sum by (server) (rate(mcp_client_requests_total{method="tools/call", outcome="ok"}[5m]))
            / server:mcp_calls:floored_rate5m > 1.1
        for: 15m
        labels: { severity: ticket, owner: service, area: edge }
        annotations:
          summary: "Clients get more results from {{ $labels.server }} than it has given"
          runbook_url: "{{ $externalURL }}/user/MCPCallCountsDisagree.md"
