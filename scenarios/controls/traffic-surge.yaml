name: traffic-surge
about: Traffic grows fiftyfold in ten minutes, and the server keeps up.
protocols: [2026-07-28]
changes:
  - { at: 10m, traffic: 2x }
  - { at: 12m, traffic: 5x }
  - { at: 14m, traffic: 10x }
  - { at: 16m, traffic: 20x }
  - { at: 18m, traffic: 35x }
  - { at: 20m, traffic: 50x }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - quiet
