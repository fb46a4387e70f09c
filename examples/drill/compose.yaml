# A drill under Docker Compose. The monitor is pointed at the drill's proxy for as long as the drill lasts.
# --settle waits out any alert that the switch causes. The image needs Node, and mcp-firedrill as its entry point.
#
#   docker compose run --rm --use-aliases drill                 # shows the plan, and waits for your yes
#   MCP_URL=http://drill:8080/mcp docker compose up -d monitor  # from another terminal
#   docker compose up -d monitor                                # after the report, and before Ctrl-C
services:
  monitor:
    image: your-registry/mcp-firedrill
    command:
      [monitor, "${MCP_URL:-http://billing-mcp:8080/mcp}", --name=billing, --call=find_invoice, --listen=0.0.0.0:9464]
  drill:
    image: your-registry/mcp-firedrill
    profiles: [drill]
    command:
      - drill
      - schema-violating-output
      - --upstream=http://billing-mcp:8080/mcp
      - --listen=0.0.0.0:8080
      - --rewrite-host
      - --prometheus=http://prometheus:9090
      - --alertmanager=http://alertmanager:9093
      - --match=server=billing
      - --silence
      - --settle=5m
