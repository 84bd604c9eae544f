rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'plumb_drifted_objects{kind="Port"}', values: 0 1+0x20 0+0x20}
      - {series: 'plumb_drifted_objects{kind="Network"}', values: 0 1 1 0+0x40}
      - {series: 'plumb_view_age_seconds{scope="stale",kind="Port"}', values: 0+60x20 10+0x20}
      - {series: 'plumb_view_age_seconds{scope="stale",kind="Network"}', values: 10+0x41}
      - {series: 'plumb_view_age_seconds{scope="fresh",kind="Port"}', values: 30+0x41}
      - {series: 'plumb_unsettled_services{job="failing"}', values: 0 1+0x40}
      - {series: 'plumb_unsettled_services{job="once"}', values: 0 1 1 0+0x38}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 5m, exp_samples: []}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 18m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="PlumbDriftUnrepaired",alertstate="firing",severity="warning",kind="Port"}'}
          - {value: 1, labels: 'ALERTS{alertname="PlumbViewStale",alertstate="firing",severity="critical",scope="stale"}'}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="PlumbLoadBalancerUnrepaired",alertstate="firing",severity="warning",job="failing"}'}
