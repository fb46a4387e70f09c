# The reference monitoring, as mcp-firedrill tests it. Copy this folder to make it yours.
rules: [rules/*.yml]
alertmanager: alertmanager.yml
dashboard: dashboard.json
intervals: { scrape: 1m, evaluation: 1m, probe: 1m }

page:
  resolves_within: 15m
  once: true
  carries:
    service: [server, area, error_class, summary, runbook]
    workflow: [workflow, error_class, summary, runbook]
ticket:
  carries:
    service: [server, area, summary, runbook]
    workflow: [workflow, summary, runbook]
heartbeat: { receiver: heartbeat, every: 5m }

# The alert that must catch each scenario.
alerts:
  agent-never-reconnects: AgentErrorBudgetBurnFast
  answers-cross-over: MCPAnswersCrossed
  any-version-claimed: MCPProbeWarning
  authorization-server-down: MCPCredentialsRejected
  boolean-subschema: MCPProbeFailing
  breaking-schema-change: MCPProbeFailing
  cache-hints-missing: MCPProbeFailing
  cache-outlives-deployment: AgentCallingUnknownTools
  call-counts-disagree: MCPCallCountsDisagree
  calls-time-out: MCPProbeFailing
  cursor-never-advances: MCPProbeFailing
  dangling-schema-reference: MCPResultsInvalid
  dependency-errors: MCPDependencyFailing
  dependency-hangs-with-no-timeout: MCPErrorBudgetBurnFast
  dependency-timeout: MCPDependencyFailing
  description-changed: MCPCatalogDrifted
  discovery-falls-back: MCPProbeWarning
  draft-07-schema: MCPProbeFailing
  drift-while-agents-have-no-tools: AgentHasNoTools
  duplicate-tool-name: MCPProbeFailing
  edge-burn-barely: MCPErrorBudgetBurnFast
  effect-never-happened: AgentErrorBudgetBurnFast
  empty-catalog-comes-and-goes: AgentHasNoTools
  empty-cursor-loop: MCPProbeFailing
  endless-progress: MCPProbeFailing
  error-inside-a-success: MCPProbeFailing
  error-with-structured-content: MCPProbeFailing
  exit-after-first-call: MCPProbeFailing
  exit-at-start: MCPNoReadyReplica
  expired-credentials: MCPCredentialsRejected
  expired-token-as-success: MCPCredentialsRejected
  expired-token-as-tool-error: MCPCredentialsRejected
  fast-burn: MCPErrorBudgetBurnFast
  fast-burn-among-pings: MCPErrorBudgetBurnFast
  fast-burn-at-low-traffic: MCPErrorBudgetBurnFast
  fast-burn-barely: MCPErrorBudgetBurnFast
  fast-burn-raised: MCPErrorBudgetBurnFast
  firewall-blocks-agents: MCPErrorBudgetBurnFast
  flapping-outage: MCPProbeFailing
  flapping-replica: MCPVantageFailing
  forbidden-tool-added: MCPForbiddenToolPresent
  forbidden-tool-on-one-replica: MCPForbiddenToolPresent
  forbidden-tool-while-agents-fall-back: MCPForbiddenToolPresent
  gateway-down: MCPEdgeFailing
  gateway-down-beside-a-blip: MCPEdgeFailing
  gateway-hides-backend: MCPEdgeFailing
  gateway-refuses-an-optional-tool: AgentFallingBack
  gateway-refuses-large-calls: MCPErrorBudgetBurnFast
  gateway-refuses-some-calls: MCPErrorBudgetBurnFast
  ghost-tool: MCPRequiredToolMissing
  ghost-tool-as-tool-error: MCPRequiredToolMissing
  host-header-forbidden: MCPEdgeFailing
  host-header-refused: MCPEdgeFailing
  instructions-changed: MCPCatalogDrifted
  insufficient-scope: MCPCredentialsRejected
  key-rotation-missed: MCPCredentialsRejected
  list-changed-ignored: AgentRegistryNotConverged
  list-changed-storm: MCPEdgeFailing
  long-runs-fail: AgentRunsFailing
  lost-session-gets-a-400: MCPSessionsUnrecoverable
  lost-session-would-get-a-400: MCPProbeWarning
  monitor-dies: MCPMonitorDown
  newer-version-refused: MCPProbeFailing
  no-ready-replica: MCPNoReadyReplica
  no-subscription: AgentRegistryNotConverged
  no-tools-offered: AgentHasNoTools
  notification-gets-a-200: MCPProbeFailing
  null-cursor: MCPProbeFailing
  null-instructions: MCPProbeFailing
  null-structured-content: MCPResultsInvalid
  one-replica-down: MCPVantageFailing
  one-replica-failing: MCPErrorBudgetBurnFast
  one-stale-agent-in-five: AgentCallingUnknownTools
  optional-dependency-down: MCPToolFailing
  optional-tool-removed: AgentFallingBack
  outage-during-a-drift: MCPProbeFailing
  outage-with-no-traffic: MCPNoReadyReplica
  oversized-result: MCPProbeWarning
  partial-rollout: MCPCatalogDrifted
  partial-rollout-of-a-rename: MCPRequiredToolMissing
  proxy-buffers-streams: MCPProbeWarning
  queue-growing: MCPSaturated
  rate-limited: MCPEdgeFailing
  redirect-to-another-origin: MCPEdgeFailing
  refresh-fails: MCPCredentialsRejected
  required-tool-missing-on-one-replica: MCPRequiredToolMissing
  required-tool-removed: MCPRequiredToolMissing
  required-version-lost: MCPProbeFailing
  response-id-changes-type: MCPProbeFailing
  result-not-utf8: MCPProbeFailing
  retries-hide-refusals: MCPErrorBudgetBurnFast
  retry-storm: AgentRetryStorm
  retry-storm-returns: AgentRetryStorm
  routing-headers-lost: MCPEdgeFailing
  schema-violating-output: MCPResultsInvalid
  schema-without-object-root: MCPProbeFailing
  scrapes-fail: MCPScrapeFailing
  secrets-behind-a-dependency: MCPDependencyFailing
  secrets-in-invalid-results: MCPResultsInvalid
  secrets-in-refusals: MCPCredentialsRejected
  secrets-in-tool-errors: MCPProbeFailing
  secrets-on-stdio: MCPProbeFailing
  server-down: MCPNoReadyReplica
  server-removed: MCPNoReadyReplica
  session-affinity-lost: MCPProbeFailing
  session-leak: MCPProbeFailing
  sign-in-page: MCPEdgeFailing
  sign-in-undiscoverable: MCPCredentialsRejected
  silent-downgrade: MCPProbeWarning
  slow-burn: MCPErrorBudgetBurnSlow
  slow-calls: MCPCallsSlow
  some-calls-slow: MCPCallsSlow
  some-tokens-expired: MCPCredentialsRejected
  stale-catalog-after-rename: AgentCallingUnknownTools
  stdout-polluted: MCPNoReadyReplica
  stdout-unflushed: MCPNoReadyReplica
  steady-burn: MCPErrorBudgetBurnSteady
  stream-ends-early: MCPEdgeFailing
  structured-content-missing: MCPResultsInvalid
  tasks-fail-while-agents-fall-back: AgentErrorBudgetBurnFast
  tool-lost-during-a-drift: MCPRequiredToolMissing
  tool-name-refused-by-model: MCPProbeFailing
  unapproved-version: MCPCatalogDrifted
  unapproved-write-tool: MCPForbiddenToolPresent
  undeclared-result-field: MCPResultsInvalid
  unfit-arguments: AgentErrorBudgetBurnFast
  unstable-order-on-one-replica: MCPProbeWarning
  unstable-tool-order: MCPProbeWarning
  workflow-burn-barely: AgentErrorBudgetBurnFast
  workflow-steady-burn: AgentErrorBudgetBurnSteady
  wrong-audience: MCPCredentialsRejected
  wrong-issuer: MCPCredentialsRejected

# Where a fault must show, and what else its notification must say.
expect:
  any-version-claimed: { labels: { kind: false_version_claim } }
  call-counts-disagree: { panel: Calls by who counts them }
  calls-time-out: { panel: Failures as clients see them, within: 11m, carries: [error_class=timeout] }
  dependency-errors: { beside: unapproved-version }
  dependency-timeout: { panel: Failed dependency calls, carries: [dependency] }
  description-changed: { panel: Catalog changes, labels: { kind: description_changed } }
  discovery-falls-back: { labels: { kind: protocol_downgrade } }
  duplicate-tool-name: { beside: unapproved-write-tool }
  edge-burn-barely: { carries: [tool, error_class=forbidden] }
  effect-never-happened: { panel: Failed tasks, carries: [protocol, deployment, region, traces], beside: retry-storm }
  empty-cursor-loop: { beside: no-ready-replica }
  error-inside-a-success: { panel: Synthetic call }
  error-with-structured-content: { panel: Failures as the server sees them }
  expired-credentials: { panel: Refused credentials }
  failures-in-a-quiet-hour: { beside: fast-burn-at-low-traffic }
  fast-burn: { panel: Service burn rate, carries: [tool, protocol, deployment, region, traces] }
  fast-burn-among-pings: { carries: [error_class=tool_error], beside: breaking-schema-change }
  fast-burn-at-low-traffic: { beside: expired-token-as-tool-error }
  firewall-blocks-agents: { panel: Failures as clients see them }
  forbidden-tool-added: { panel: Findings, within: 4m }
  gateway-blip: { beside: session-leak }
  gateway-down: { panel: Failed checks }
  gateway-down-beside-a-blip: { within: 8m, carries: [error_class=transport_error] }
  gateway-refuses-large-calls: { beside: routing-headers-lost }
  instructions-changed: { labels: { kind: description_changed } }
  insufficient-scope: { panel: Refused credentials }
  list-changed-ignored: { carries: [server], beside: drift-while-agents-have-no-tools }
  list-changed-storm: { panel: Catalog changes }
  long-runs-fail: { panel: Billed units for each completed run }
  monitor-dies: { panel: Checks, beside: no-traffic }
  no-ready-replica: { panel: Ready }
  no-tools-offered: { panel: Tools offered, carries: [server] }
  notification-without-refresh: { panel: Registries that have not converged }
  one-replica-down: { panel: Ready }
  one-replica-failing: { panel: HTTP requests by status }
  one-stale-agent-in-five: { within: 10m, beside: empty-catalog-comes-and-goes }
  optional-dependency-away-briefly: { beside: fast-burn }
  optional-dependency-down: { panel: Failed dependency calls, carries: [tool], within: 45m }
  optional-tool-removed: { panel: Fallbacks, carries: [tool], within: 45m }
  outage-with-no-traffic: { within: 8m, beside: unapproved-write-tool }
  oversized-result: { panel: Mean result size, labels: { kind: over_size_budget } }
  partial-rollout: { labels: { kind: description_changed } }
  proxy-buffers-streams: { labels: { kind: sse_buffered } }
  # Calls in flight are whole, so the queue may take 4m to pass 3s. Then a scrape, an evaluation, `for` and group_wait.
  queue-growing: { panel: Queue, within: 11m30s }
  rename-through-alias: { panel: Tools chosen }
  required-tool-missing-on-one-replica: { within: 8m, beside: gateway-down-beside-a-blip }
  required-tool-removed: { panel: Findings }
  retries-hide-refusals: { panel: Attempts for each completed run }
  retry-storm:
    { panel: Calls for each task, carries: [protocol=2026-07-28, deployment=simulated, region=local, traces] }
  retry-storm-returns: { carries: [server] }
  routing-headers-lost: { beside: lost-session-would-get-a-400 }
  runs-fail-for-a-while: { panel: Workflow runs }
  schema-violating-output: { panel: Invalid results, carries: [tool] }
  server-down: { panel: Live, carries: [protocol, deployment=simulated, region=local, traces] }
  silent-downgrade: { panel: Protocol versions, labels: { kind: protocol_downgrade } }
  slow-burn: { within: 17h30m }
  slow-calls: { panel: Call duration }
  stale-catalog-after-rename: { panel: Failed tasks }
  steady-burn: { resolves_within: 45m }
  structured-content-missing: { carries: [tool] }
  unapproved-version: { labels: { kind: version_changed }, beside: breaking-schema-change }
  unfit-arguments: { panel: Extra model turns for each completed run }
  unstable-tool-order: { labels: { kind: unstable_order } }
  workflow-steady-burn: { panel: Workflow burn rate }
