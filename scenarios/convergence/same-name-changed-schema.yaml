name: same-name-changed-schema
about: A tool keeps its name but starts to require a second argument. No change signal is sent.
changes:
  # On the default fake, read_ticket comes to require projectId as well as ticketId.
  - { at: 10m, deploy: { require: { $synthetic: projectId }, signal: false, approved: true } }
expect:
  - verdict: stale
