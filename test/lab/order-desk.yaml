# Both servers' tools, as a fake.
name: order-desk
protocols: [2025-11-25]
reply: sse
tools:
  - name: get_order
    annotations: { readOnlyHint: true }
    inputSchema: { type: object, properties: { id: { type: string } }, required: [id] }
    dependency: orders
    traffic: 3
  - name: opening_hours
    annotations: { readOnlyHint: true }
    inputSchema: { type: object }
