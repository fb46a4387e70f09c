name: notification-without-refresh
about: The agents get a change signal and ignore it. The tools that they offer still match their last, outdated listing.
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
