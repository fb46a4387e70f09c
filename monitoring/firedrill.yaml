# The reference monitoring, as mcp-firedrill tests it. Copy this folder to make it yours.
rules: [rules/*.yml]
alertmanager: alertmanager.yml
dashboard: dashboard.json
intervals: { scrape: 1m, evaluation: 1m, probe: 1m }

page:
  once: true
  carries:
    service: [server, area, error_class, summary, runbook]
    workflow: [workflow, error_class, summary, runbook]
ticket:
  carries:
    service: [server, area, summary, runbook]
    workflow: [workflow, summary, runbook]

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
  challenge-renamed: MCPProbeWarning
  cursor-never-advances: MCPProbeFailing
  dangling-schema-reference: MCPResultsInvalid
  dependency-errors: MCPDependencyFailing
  dependency-timeout: MCPDependencyFailing
  description-changed: MCPCatalogDrifted
  discovery-falls-back: MCPProbeWarning
  draft-07-schema: MCPProbeFailing
  duplicate-tool-name: MCPProbeFailing
  effect-never-happened: AgentErrorBudgetBurnFast
  empty-cursor-loop: MCPProbeFailing
  endless-progress: MCPProbeFailing
  error-inside-a-success: MCPProbeFailing
  error-with-structured-content: MCPProbeFailing
  exit-after-first-call: MCPProbeFailing
  exit-at-start: MCPNoReadyReplica
  expired-credentials: MCPCredentialsRejected
  expired-token-as-success: MCPCredentialsRejected
  expired-token-as-tool-error: MCPCredentialsRejected
  fast-burn-at-low-traffic: MCPErrorBudgetBurnFast
  fast-burn-barely: MCPErrorBudgetBurnFast
  fast-burn: MCPErrorBudgetBurnFast
  firewall-blocks-agents: MCPErrorBudgetBurnFast
  flapping-outage: MCPProbeFailing
  forbidden-tool-added: MCPForbiddenToolPresent
  gateway-down: MCPEdgeFailing
  gateway-hides-backend: MCPEdgeFailing
  ghost-tool-as-tool-error: MCPRequiredToolMissing
  ghost-tool: MCPRequiredToolMissing
  host-header-forbidden: MCPEdgeFailing
  host-header-refused: MCPEdgeFailing
  instructions-changed: MCPCatalogDrifted
  insufficient-scope: MCPCredentialsRejected
  key-rotation-missed: MCPCredentialsRejected
  list-changed-ignored: AgentRegistryNotConverged
  list-changed-storm: MCPEdgeFailing
  lost-session-gets-a-400: MCPSessionsUnrecoverable
  monitor-dies: MCPMonitorDown
  newer-version-refused: MCPProbeFailing
  no-ready-replica: MCPNoReadyReplica
  no-subscription: AgentRegistryNotConverged
  no-tools-offered: AgentHasNoTools
  notification-gets-a-200: MCPProbeFailing
  one-replica-down: MCPVantageFailing
  one-replica-failing: MCPErrorBudgetBurnFast
  optional-dependency-down: MCPToolFailing
  optional-tool-removed: AgentFallingBack
  outage-with-no-traffic: MCPNoReadyReplica
  oversized-result: MCPProbeWarning
  partial-rollout-of-a-rename: MCPRequiredToolMissing
  partial-rollout: MCPCatalogDrifted
  proxy-buffers-streams: MCPProbeWarning
  queue-growing: MCPSaturated
  rate-limited: MCPEdgeFailing
  redirect-to-another-origin: MCPEdgeFailing
  refresh-fails: MCPCredentialsRejected
  required-tool-removed: MCPRequiredToolMissing
  required-version-lost: MCPProbeFailing
  response-id-changes-type: MCPProbeFailing
  result-not-utf8: MCPProbeFailing
  retry-storm: AgentRetryStorm
  routing-headers-lost: MCPEdgeFailing
  schema-violating-output: MCPResultsInvalid
  schema-without-object-root: MCPProbeFailing
  secrets-behind-a-dependency: MCPDependencyFailing
  secrets-in-invalid-results: MCPResultsInvalid
  secrets-in-refusals: MCPCredentialsRejected
  secrets-in-tool-errors: MCPProbeFailing
  secrets-on-stdio: MCPProbeFailing
  server-down: MCPNoReadyReplica
  session-affinity-lost: MCPEdgeFailing
  session-leak: MCPProbeFailing
  sign-in-page: MCPEdgeFailing
  sign-in-undiscoverable: MCPCredentialsRejected
  silent-downgrade: MCPProbeWarning
  slow-burn: MCPErrorBudgetBurnSlow
  slow-calls: MCPCallsSlow
  some-tokens-expired: MCPCredentialsRejected
  stale-catalog-after-rename: AgentCallingUnknownTools
  stdout-polluted: MCPNoReadyReplica
  stdout-unflushed: MCPNoReadyReplica
  steady-burn: MCPErrorBudgetBurnSteady
  stream-ends-early: MCPEdgeFailing
  structured-content-missing: MCPResultsInvalid
  tool-name-refused-by-model: MCPProbeFailing
  unapproved-version: MCPCatalogDrifted
  unapproved-write-tool: MCPForbiddenToolPresent
  undeclared-result-field: MCPResultsInvalid
  unstable-tool-order: MCPProbeWarning
  workflow-steady-burn: AgentErrorBudgetBurnSteady
  wrong-audience: MCPCredentialsRejected
  wrong-issuer: MCPCredentialsRejected

# Where a fault must show, and what else its notification must say.
expect:
  any-version-claimed: { labels: { kind: false_version_claim } }
  call-counts-disagree: { panel: Calls by who counts them }
  calls-time-out: { panel: Failures as clients see them }
  dependency-timeout: { panel: Failed dependency calls, carries: [dependency] }
  description-changed: { panel: Catalog changes, labels: { kind: description_changed } }
  discovery-falls-back: { labels: { kind: protocol_downgrade } }
  effect-never-happened: { panel: Failed tasks }
  error-inside-a-success: { panel: Synthetic call }
  error-with-structured-content: { panel: Failures as the server sees them }
  expired-credentials: { panel: Refused credentials }
  fast-burn: { panel: Service burn rate, carries: [tool] }
  firewall-blocks-agents: { panel: Failures as clients see them }
  forbidden-tool-added: { panel: Findings }
  gateway-down: { panel: Failed checks }
  instructions-changed: { labels: { kind: description_changed } }
  insufficient-scope: { panel: Refused credentials }
  list-changed-storm: { panel: Catalog changes }
  monitor-dies: { panel: Checks }
  no-ready-replica: { panel: Ready }
  no-tools-offered: { panel: Tools offered }
  notification-without-refresh: { panel: Registries that have not converged }
  one-replica-down: { panel: Ready }
  one-replica-failing: { panel: HTTP requests by status }
  optional-dependency-down: { panel: Failed dependency calls, carries: [tool] }
  optional-tool-removed: { panel: Fallbacks, carries: [tool] }
  oversized-result: { panel: Mean result size, labels: { kind: over_size_budget } }
  partial-rollout: { labels: { kind: description_changed } }
  proxy-buffers-streams: { labels: { kind: sse_buffered } }
  queue-growing: { panel: Queue }
  required-tool-removed: { panel: Findings }
  retry-storm: { panel: Calls for each task }
  schema-violating-output: { panel: Invalid results, carries: [tool] }
  server-down: { panel: Live }
  silent-downgrade: { panel: Protocol versions, labels: { kind: protocol_downgrade } }
  slow-calls: { panel: Call duration }
  stale-catalog-after-rename: { panel: Failed tasks }
  structured-content-missing: { carries: [tool] }
  unapproved-version: { labels: { kind: version_changed } }
  unstable-tool-order: { labels: { kind: unstable_order } }
  workflow-steady-burn: { panel: Workflow burn rate }
