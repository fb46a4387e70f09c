modules:
  http_2xx:
    prober: http
  mcp_initialize:
    prober: http
    http:
      method: POST
      headers: { Content-Type: application/json, Accept: "application/json, text/event-stream" }
      body: >-
        {"jsonrpc": "2.0", "id": 1, "method": "initialize",
         "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "blackbox", "version": "1"}}}
      fail_if_body_not_matches_regexp: ['"serverInfo"']
