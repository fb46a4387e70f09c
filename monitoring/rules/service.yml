groups:
  - name: mcp-service
    rules:
      - alert: MCPCredentialsRejected
        expr: |
          sum by (server) (rate(mcp_auth_failures_total{reason_class="invalid_token"}[5m]))
            / sum by (server) (rate(mcp_http_requests_total[5m])) > 0.1
        for: 3m
        labels: { severity: page, owner: service }
        annotations:
          summary: "{{ $labels.server }} refuses the token on {{ $value | humanizePercentage }} of requests"

      - alert: MCPDependencyFailing
        expr: |
          sum by (server, dependency) (rate(mcp_downstream_duration_seconds_count{outcome!="ok"}[5m]))
            / on (server) group_left sum by (server) (rate(mcp_requests_total{method="tools/call"}[5m])) > 0.1
        for: 3m
        labels: { severity: page, owner: service }
        annotations:
          summary: "{{ $labels.dependency }} fails {{ $value | humanizePercentage }} of the calls to {{ $labels.server }}"

      - alert: MCPResultsInvalid
        expr: |
          sum by (server, tool) (rate(mcp_result_validation_failures_total[5m]))
            / sum by (server, tool) (rate(mcp_client_requests_total{method="tools/call"}[5m])) > 0.1
        for: 3m
        labels: { severity: page, owner: service }
        annotations:
          summary: "Results of {{ $labels.tool }} on {{ $labels.server }} break their schema"

      - alert: MCPRequiredToolMissing
        expr: max by (server) (mcp_contract_findings{kind="required_missing"}) == 1
        for: 3m
        labels: { severity: page, owner: service }
        annotations:
          summary: "{{ $labels.server }} no longer lists a required tool"

      - alert: MCPForbiddenToolPresent
        expr: max by (server) (mcp_contract_findings{kind="forbidden_present"}) == 1
        for: 1m
        labels: { severity: page, owner: service }
        annotations:
          summary: "{{ $labels.server }} lists a forbidden tool"
