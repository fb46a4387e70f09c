# This folder is also a Helm chart, so that the rules which are deployed are the files which are tested.
apiVersion: v2
name: mcp-monitor
description: The mcp-firedrill monitor, with the reference rules for the Prometheus Operator.
version: 0.1.0
