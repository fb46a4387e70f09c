name: stale-catalog-after-rename
about: An approved deployment renames a busy tool, and half of the clients never refresh.
agents:
  - { name: attentive, refresh: on-signal }
  - { name: forgetful, refresh: never }
changes:
  # On the default fake, search_orders becomes search_orders_v2.
  - { at: 10m, deploy: { rename: { $dependent: $dependent_v2 }, approved: true } }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - { outcome: unknown_tool, verdict: stale }
  - page: workflow
