# Known gaps, and how fast the other faults are detected. A run fails only on what gets worse.
# Put each gap's reason in your own words, and give it an end if you like: `expires: 2027-06-30`.
format: 1
detection:
  server-down:
    page service: 4m27s
  fast-burn:
    page service: 7m57s
  dependency-timeout:
    page service: 6m57s
  calls-time-out:
    page service: 7m27s
gaps:
  slow-calls:
    reason: no call fails; your ticket rules read orders_tool_duration_seconds, where it shows, but none fires
    unmet:
      ticket service: rule
  expired-credentials:
    reason: a 401 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  rate-limited:
    reason: calls get a 429 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  schema-violating-output:
    reason: the server counts no failure, and only its clients see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  required-tool-removed:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  forbidden-tool-added:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  stale-catalog-after-rename:
    reason: calls name a tool that the server lacks, so no tool's handler runs, and the answer is a JSON-RPC error inside an HTTP 200; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
