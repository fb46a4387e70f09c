# A drill as a Kubernetes Job. You move the Service that clients use onto the Job's pod, and a second Service
# still leads to the server. Don't use a sidecar, because each restart would start another drill.
#
# First pause any GitOps tool that would put the selector back, and have Prometheus scrape the server's pods, not the
# Service. If sessions depend on sessionAffinity, run one replica during the drill: all requests then come from one pod.
#
#   kubectl apply -f kubernetes.yaml && kubectl wait --for=condition=Ready pod -l app=firedrill
#   kubectl set selector service billing-mcp app=firedrill      # within the five minutes of --lead
#   kubectl logs -f job/firedrill                               # until the report
#   kubectl set selector service billing-mcp app=billing-mcp    # also the way out at any moment
#   kubectl delete -f kubernetes.yaml                           # once the clients have reconnected
#
# Open connections stay where they are when a selector changes.
apiVersion: v1
kind: Service
metadata: { name: billing-mcp-direct }
spec:
  selector: { app: billing-mcp }
  ports: [{ port: 8080 }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: firedrill }
spec:
  backoffLimit: 0 # a failed drill must not run again by itself
  template:
    metadata: { labels: { app: firedrill } }
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 120 # SIGTERM lifts the faults, and traffic flows for this long
      containers:
        - name: drill
          image: your-registry/mcp-firedrill
          readinessProbe: { tcpSocket: { port: 8080 } }
          args:
            - drill
            - schema-violating-output
            - --upstream=http://billing-mcp-direct:8080/mcp
            - --listen=0.0.0.0:8080
            - --prometheus=http://prometheus.monitoring:9090
            - --alertmanager=http://alertmanager.monitoring:9093
            - --match=environment=staging,server=billing
            - --silence
            - --lead=5m
            - --linger=forever
            - --yes
