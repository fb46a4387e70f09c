name: recursive-schema
about: An approved tool's schema refers to itself.
protocols: [2026-07-28]
changes:
  - at: 10m
    deploy:
      approved: true
      add:
        - name: read_folder_tree
          annotations: { readOnlyHint: true }
          outputSchema:
            type: object
            properties:
              folders: { type: array, items: { $ref: "#" } }
          returns: { folders: [{ folders: [] }] }
expect:
  - status: { live: true, ready: true, contract_ok: true, synthetic_ok: true }
  - verdict: converged
  - quiet
