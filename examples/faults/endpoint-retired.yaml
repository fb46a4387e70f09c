about: The gateway has retired the route, while each replica is well.
faults:
  - { fault: answer, layer: edge, status: 410, headers: { Sunset: "Sat, 02 Jan 2027 00:00:00 GMT" }, body: Gone }
expect:
  - { status: { live: true, synthetic_ok: false } }
  - { page: service, resolves: true }
