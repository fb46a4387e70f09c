groups:
  - name: blackbox
    rules:
      - alert: HttpCheckFailing
        expr: probe_success{job="blackbox"} == 0
        for: 4s
        labels: { severity: page }
        annotations:
          summary: "The {{ $labels.instance }} check fails"
