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
  expired-token-as-success:
    reason: no call to the server fails, and it takes a probe to see wrong_answer; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  insufficient-scope:
    reason: a 403 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  some-tokens-expired:
    reason: a 401 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  flapping-outage:
    reason: calls get a 500 at the http layer, and no handler fails; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  flapping-replica:
    reason: no call to the server fails, and it takes a probe to see transport_error; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: rule
  gateway-down-beside-a-blip:
    reason: calls get no answer (transport_error) at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  monitor-dies:
    reason: no call fails; your page rules read orders_tool_calls_total, where it shows, but none fires
    unmet:
      page service: rule
  no-ready-replica:
    reason: calls get a 503 at the http layer, and no handler fails; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  one-replica-down:
    reason: no call to the server fails, and it takes a probe to see transport_error; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer; up would show it
    unmet:
      ticket service: rule
      no page: rule
  one-replica-failing:
    reason: calls get a 500 at the http layer, and no handler fails; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  outage-with-no-traffic:
    reason: no call to the server fails, and it takes a probe to see transport_error; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  edge-burn-barely:
    reason: calls get a 403 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  fast-burn-among-pings:
    reason: the handler fails with tool_error, and the answer is an isError result inside an HTTP 200; your page rules read orders_tool_calls_total, where it shows, but none fires
    unmet:
      page service: rule
  fast-burn-barely:
    reason: calls get a 500 at the http layer, and no handler fails; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  slow-burn:
    reason: calls get a 500 at the http layer, and no handler fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: rule
  steady-burn:
    reason: the handler fails with tool_error, and the answer is an isError result inside an HTTP 200; your page rules read orders_tool_calls_total, where it shows, but none fires
    unmet:
      page service: rule
  workflow-burn-barely:
    reason: every call looks well, and only the agent knows that its task failed; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  workflow-steady-burn:
    reason: every call looks well, and only the agent knows that its task failed; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket workflow: rule
  queue-growing:
    reason: the handler fails with timeout, and the answer is a 499; your page rules read orders_tool_calls_total, where it shows, but none fires
    unmet:
      page service: rule
  rate-limited:
    reason: calls get a 429 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  retries-hide-refusals:
    reason: calls get a 429 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  retry-storm-returns:
    reason: calls get a 429 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  retry-storm:
    reason: calls get a 429 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
      page service: rule
  session-leak:
    reason: no call to the server fails, and it takes a probe to see transport_error; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  slow-calls:
    reason: no call fails; your ticket rules read orders_tool_duration_seconds, where it shows, but none fires
    unmet:
      ticket service: rule
  some-calls-slow:
    reason: no call fails; your ticket rules read orders_tool_duration_seconds, where it shows, but none fires
    unmet:
      ticket service: rule
  boolean-subschema:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  draft-07-schema:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  tool-name-refused-by-model:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  breaking-schema-change:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  dangling-schema-reference:
    reason: the server counts no failure, and only its clients see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  description-changed:
    reason: no call fails, and it takes a probe that compares catalogs to see it; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  duplicate-tool-name:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  forbidden-tool-on-one-replica:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  ghost-tool-as-tool-error:
    reason: calls name a tool that the server lacks, so no tool's handler runs, and the answer is an isError result inside an HTTP 200; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  ghost-tool:
    reason: calls name a tool that the server lacks, so no tool's handler runs, and the answer is a JSON-RPC error inside an HTTP 200; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  instructions-changed:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  optional-tool-removed:
    reason: no call fails, and it takes a probe that compares catalogs to see it; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket workflow: rule
      ticket service: rule
  partial-rollout-of-a-rename:
    reason: calls name a tool that the server lacks, so no tool's handler runs, and the answer is a JSON-RPC error inside an HTTP 200; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  partial-rollout:
    reason: no call fails, and it takes an audit of the agents' registries to see it; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: rule
  required-tool-missing-on-one-replica:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  schema-without-object-root:
    reason: the server counts no failure, and only its clients see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  unapproved-version:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  unapproved-write-tool:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  unstable-order-on-one-replica:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  unstable-tool-order:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  replica-away-briefly:
    reason: OrdersMcpDown fired as a page 3m57s after the change
    unmet:
      quiet: rule
  cache-outlives-deployment:
    reason: calls name a tool that the server lacks, so no tool's handler runs, and the answer is a JSON-RPC error inside an HTTP 200; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  empty-catalog-comes-and-goes:
    reason: every call looks well, and only the agent knows that its task failed; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  list-changed-ignored:
    reason: no call fails, and it takes an audit of the agents' registries to see it; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket workflow: evidence
  no-subscription:
    reason: no call fails, and it takes an audit of the agents' registries to see it; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket workflow: evidence
  no-tools-offered:
    reason: every call looks well, and only the agent knows that its task failed; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  one-stale-agent-in-five:
    reason: calls name a tool that the server lacks, so no tool's handler runs, and the answer is a JSON-RPC error inside an HTTP 200; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  optional-dependency-down:
    reason: the handler fails with tool_error, and the answer is an isError result inside an HTTP 200; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer; orders_tool_calls_total would show it
    unmet:
      ticket service: rule
      ticket workflow: rule
  call-counts-disagree:
    reason: no call fails; your ticket rules read orders_tool_duration_seconds, where it shows, but none fires
    unmet:
      ticket service: rule
  firewall-blocks-agents:
    reason: calls get a 403 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  gateway-down:
    reason: calls get no answer (transport_error) at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  gateway-hides-backend:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
      page workflow: rule
  host-header-forbidden:
    reason: calls get a 403 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  host-header-refused:
    reason: calls get a 421 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  list-changed-storm:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  proxy-buffers-streams:
    reason: no call to the server fails, and it takes a probe to see timeout; your ticket rules read orders_tool_duration_seconds, where it shows, but none fires
    unmet:
      ticket service: rule
  redirect-to-another-origin:
    reason: calls get a 307 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  routing-headers-lost:
    reason: a 400 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  sign-in-page:
    reason: the server counts no failure, and only its clients see bad_framing; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  stream-ends-early:
    reason: the server counts no failure, and only its clients see transport_error; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  authorization-server-down:
    reason: the server counts no failure, and only its clients see auth_invalid_token; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  challenge-renamed:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  key-rotation-missed:
    reason: the server counts no failure, and only its clients see auth_invalid_token; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  refresh-fails:
    reason: the server counts no failure, and only its clients see auth_invalid_token; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  sign-in-undiscoverable:
    reason: a 404 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  wrong-audience:
    reason: the server counts no failure, and only its clients see auth_invalid_token; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  wrong-issuer:
    reason: the server counts no failure, and only its clients see auth_invalid_token; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  drift-while-agents-have-no-tools:
    reason: every call looks well, and only the agent knows that its task failed; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
      ticket service: rule
  forbidden-tool-while-agents-fall-back:
    reason: the handler fails with tool_error, and the answer is an isError result inside an HTTP 200; your page rules read orders_tool_calls_total, where it shows, but none fires
    unmet:
      page service: rule
      ticket workflow: rule
  tasks-fail-while-agents-fall-back:
    reason: the handler fails with tool_error, and the answer is an isError result inside an HTTP 200; your page rules read orders_tool_calls_total, where it shows, but none fires
    unmet:
      page workflow: rule
  tool-lost-during-a-drift:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  any-version-claimed:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  cache-hints-missing:
    reason: no call to the server fails, and it takes a probe to see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  cursor-never-advances:
    reason: no call to the server fails, and it takes a probe to see pagination_loop; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  discovery-falls-back:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  empty-cursor-loop:
    reason: no call to the server fails, and it takes a probe to see pagination_loop; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  newer-version-refused:
    reason: no call to the server fails, and it takes a probe to see protocol_error; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  notification-gets-a-200:
    reason: no call to the server fails, and it takes a probe to see protocol_error; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  required-version-lost:
    reason: no call to the server fails, and it takes a probe to see contract_mismatch; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  response-id-changes-type:
    reason: the server counts no failure, and only its clients see protocol_error; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  silent-downgrade:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  answers-cross-over:
    reason: no call to the server fails, and it takes a probe to see wrong_answer; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  effect-never-happened:
    reason: every call looks well, and only the agent knows that its task failed; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  error-inside-a-success:
    reason: no call to the server fails, and it takes a probe to see wrong_answer; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  oversized-result:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  result-not-utf8:
    reason: the server counts no failure, and only its clients see bad_framing; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  structured-content-missing:
    reason: the server counts no failure, and only its clients see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  undeclared-result-field:
    reason: the server counts no failure, and only its clients see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  secrets-in-invalid-results:
    reason: the server counts no failure, and only its clients see invalid_result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: evidence
  secrets-in-refusals:
    reason: a 401 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  agent-never-reconnects:
    reason: a 404 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page workflow: rule
  lost-session-gets-a-400:
    reason: a 400 is refused at the http layer, before any handler; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  lost-session-would-get-a-400:
    reason: no call fails; your ticket rules read only orders_tool_duration_seconds, which times tool calls at the handler layer
    unmet:
      ticket service: evidence
  session-affinity-lost:
    reason: calls get a 404 at the edge, and the server counts no failure; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  exit-after-first-call:
    reason: the server counts no failure, and only its clients see transport_error; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  exit-at-start:
    reason: the handler fails with transport_error, and the answer is an isError result; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  stdout-polluted:
    reason: no call to the server fails, and it takes a probe to see bad_framing; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer
    unmet:
      page service: rule
  stdout-unflushed:
    reason: the server counts no failure, and only its clients see timeout; your page rules read only orders_tool_calls_total, which counts tool calls at the handler layer; orders_tool_duration_seconds would show it
    unmet:
      page service: rule
detection:
  dependency-timeout:
    page service: 6m57s
  expired-token-as-tool-error:
    page service: 6m57s
  server-down:
    page service: 4m27s
  fast-burn-at-low-traffic:
    page service: 6m57s
  fast-burn:
    page service: 7m57s
  calls-time-out:
    page service: 7m27s
  endless-progress:
    page service: 7m27s
  dependency-errors:
    page service: 9m27s
  outage-during-a-drift:
    page service: 27m27s
  error-with-structured-content:
    page service: 6m57s
  secrets-behind-a-dependency:
    page service: 6m57s
  secrets-in-tool-errors:
    page service: 6m57s
  secrets-on-stdio:
    page service: 6m57s
