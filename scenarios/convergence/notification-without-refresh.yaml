name: notification-without-refresh
about: The agents get a change signal and ignore it, so their registry still matches their last listing.
agents:
  - { refresh: never }
  - { refresh: never }
changes:
  - at: 10m
    deploy:
      add:
        [
          {
            name: read_refund_policy,
            description: Read the refund policy.,
            annotations: { readOnlyHint: true },
            class: optional,
          },
        ]
      approved: true
expect:
  - verdict: stale
