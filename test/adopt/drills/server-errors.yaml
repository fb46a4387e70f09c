about: Half of the requests get a 5xx from the server.
protocols: [2026-07-28]
faults: [{ fault: server-error, share: 50% }]
expect: [{ page: service }]
