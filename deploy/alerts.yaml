# Prometheus rules for the operator and the cloud controller manager. The times suit a --resync-period of up to a minute.
groups:
  - name: plumb
    rules:
      - alert: PlumbDriftUnrepaired
        expr: plumb_drifted_objects > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Objects of the kind {{ $labels.kind }} have differed from the cloud for 15 minutes.
          description: The condition Ready of each says why. Find them with kubectl get plumb -A.
      - alert: PlumbLoadBalancerUnrepaired
        expr: plumb_unsettled_services > 0
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: For 25 minutes, some Service's load balancer has not been as declared.
          description: The Service's Events say why.
      - alert: PlumbViewStale
        expr: max without (kind) (plumb_view_age_seconds) > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Plumb has had no complete list from {{ $labels.scope }} for over 5 minutes.
          description: Drift is not seen, and status is out of date. The log has the cloud's error.
