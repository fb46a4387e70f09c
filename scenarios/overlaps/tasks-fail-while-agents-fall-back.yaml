name: tasks-fail-while-agents-fall-back
about: Agents have done without an optional tool for forty minutes, when a firewall starts to block them.
tags: [overlaps, thresholds]
protocols: [2026-07-28]
server: support-desk
duration: 67m
faults:
  - { fault: dependency-fails, dependency: recommender, for: 55m }
  - { fault: firewall-blocks, callers: agents, at: 50m, for: 15m }
expect:
  - { page: workflow, within: 55m }
