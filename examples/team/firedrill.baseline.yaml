# Known gaps, and how fast the other faults are detected. A run fails only on what gets worse.
# Put each gap's reason in your own words, and give it an end if you like: `expires: 2027-06-30`.
format: 1
gaps:
  expired-credentials:
    reason: calls get a 401 at the http layer, and the handler counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  forbidden-tool-added:
    reason: no agent's call fails, and only a probe sees contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  required-tool-removed:
    reason: every call looks well, and only the agent knows that its task failed; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  stale-catalog-after-rename:
    reason: the handler fails with unknown_tool, as a JSON-RPC error inside an HTTP 200, so the http layer sees a success; your page rules read orders_tool_calls_total, which changed, but none fired in time
    unmet:
      page workflow: rule
  schema-violating-output:
    reason: the server counts no failure, and only its clients see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
detection:
  dependency-timeout:
    page service: 6m57s
