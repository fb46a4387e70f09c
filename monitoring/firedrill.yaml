# The reference monitoring, as mcp-firedrill tests it. Copy this folder to make it yours.
rules: [rules/*.yml]
alertmanager: alertmanager.yml
intervals: { scrape: 1m, evaluation: 1m, probe: 1m }

# Each of these scenarios must be caught by an alert of its own.
alerts:
  expired-credentials: MCPCredentialsRejected
  dependency-timeout: MCPDependencyFailing
  schema-violating-output: MCPResultsInvalid
  required-tool-removed: MCPRequiredToolMissing
  forbidden-tool-added: MCPForbiddenToolPresent
  stale-catalog-after-rename: AgentCallingUnknownTools
