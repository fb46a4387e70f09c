about: After an upgrade of its framework, the server lists one tool with an empty schema.
faults:
  - fault: patch
    layer: handler
    method: tools/list
    set: { /result/tools/$required/inputSchema: {} }
expect:
  - { status: { contract_ok: false } }
  - { page: service, resolves: true }
