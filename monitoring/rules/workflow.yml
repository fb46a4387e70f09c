# For the workflow's owner. Each ratio counts its traffic as at least 12 a minute, as the error budgets do.
groups:
  - name: mcp-workflow
    rules:
      - alert: AgentCallingUnknownTools
        expr: |
          sum by (workflow) (rate(agent_workflow_outcomes_total{outcome="unknown_tool"}[5m]))
            / clamp_min(sum by (workflow) (rate(agent_workflow_outcomes_total[5m])), 0.2) > 0.05
        for: 3m
        keep_firing_for: 5m
        labels: { severity: page, owner: workflow, area: workflow, tier: cause }
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.workflow }} tasks call a tool that no longer exists"
          error_class: unknown_tool
          runbook_url: "{{ $externalURL }}/user/AgentCallingUnknownTools.md"
          # Looked up when the page is sent, so that no label has to carry them, and the lack of one stops no page.
          <<: &about_workflow
            protocol: >-
              {{ range $i, $one := printf `group by (protocol) (rate(mcp_client_requests_total{protocol!=""}[15m]) > 0
              and on (instance) agent_info{workflow=%q})`
              $labels.workflow | query | sortByLabel "protocol" }}{{ if $i }}, {{ end }}{{ $one.Labels.protocol }}{{ end }}
            deployment: >-
              {{ range $i, $one := printf `group by (deployment) (last_over_time(agent_info{workflow=%q, deployment!=""}[1h]))`
              $labels.workflow | query | sortByLabel "deployment" }}{{ if $i }}, {{ end }}{{ $one.Labels.deployment }}{{ end }}
            region: >-
              {{ range $i, $one := printf `group by (region) (last_over_time(agent_info{workflow=%q, region!=""}[1h]))`
              $labels.workflow | query | sortByLabel "region" }}{{ if $i }}, {{ end }}{{ $one.Labels.region }}{{ end }}
            traces: >-
              {{ with $labels.workflow }}{ span.gen_ai.workflow.name = {{ printf "%q" . }} && status = error }{{ end }}

      - alert: AgentHasNoTools
        expr: |
          group by (server, workflow) (
            agent_tools_offered == 0 and ignoring (tool) rate(agent_tool_selections_total[5m]) > 0
          )
        for: 3m
        keep_firing_for: 8m
        labels: { severity: page, owner: workflow, area: workflow, tier: cause }
        annotations:
          summary: "An active agent of {{ $labels.workflow }} offers its model no tool of {{ $labels.server }}"
          error_class: no_tools
          runbook_url: "{{ $externalURL }}/user/AgentHasNoTools.md"
          <<: *about_workflow

      - alert: AgentRetryStorm
        expr: |
          group by (server, workflow) (
            agent_tools_offered and on (instance, server)
              sum by (instance, server) (rate(mcp_client_requests_total{method="tools/call"}[5m]))
                / clamp_min(sum by (instance, server) (rate(agent_tool_selections_total[5m])), 0.2) > 2
          )
        for: 3m
        keep_firing_for: 5m
        labels: { severity: page, owner: workflow, area: workflow, tier: cause }
        annotations:
          summary: "Agents of {{ $labels.workflow }} call {{ $labels.server }} more than twice for each task"
          error_class: retry_storm
          runbook_url: "{{ $externalURL }}/user/AgentRetryStorm.md"
          <<: *about_workflow

      - alert: AgentRegistryNotConverged
        expr: sum by (server, workflow) (mcp_registry_convergence{verdict!="converged"}) > 0
        for: 30m
        labels: { severity: ticket, owner: workflow, area: workflow }
        annotations:
          summary: "{{ $value }} agents of {{ $labels.workflow }} can't show that they have the tools of {{ $labels.server }}"
          runbook_url: "{{ $externalURL }}/user/AgentRegistryNotConverged.md"

      - alert: AgentFallingBack
        expr: |
          sum by (server, workflow, tool) (rate(agent_fallbacks_total[10m]))
            / clamp_min(sum by (server, workflow, tool) (rate(agent_tool_selections_total[10m])), 0.005) > 0.5
        for: 30m
        labels: { severity: ticket, owner: workflow, area: workflow }
        annotations:
          summary: '{{ $labels.workflow }} does without {{ or $labels.tool "a tool" }} in {{ $value | humanizePercentage }} of the tasks that want it'
          runbook_url: "{{ $externalURL }}/user/AgentFallingBack.md"

      # A run needs all of its tasks, so long runs can fail often while the tasks are within their budget.
      # Runs are few, so here the traffic counts as at least one a minute.
      - alert: AgentRunsFailing
        expr: |
          sum by (workflow) (increase(agent_workflow_runs_total{outcome!="ok"}[30m]))
            / clamp_min(sum by (workflow) (increase(agent_workflow_runs_total[30m])), 30) > 0.1
        for: 15m
        labels: { severity: ticket, owner: workflow, area: workflow }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the runs of {{ $labels.workflow }} don't get their job done"
          runbook_url: "{{ $externalURL }}/user/AgentRunsFailing.md"
