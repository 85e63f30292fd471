rule_files: [../prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a queue that stays 80% full, beside a calm one and a direct hand-off
    interval: 1m
    input_series:
      - {series: 'executor_queued_tasks{name="full"}', values: 80x5}
      - {series: 'executor_queue_capacity_tasks{name="full"}', values: 100x5}
      - {series: 'executor_queued_tasks{name="calm"}', values: 79x5}
      - {series: 'executor_queue_capacity_tasks{name="calm"}', values: 100x5}
      - {series: 'executor_queued_tasks{name="handoff"}', values: 0x5}
      - {series: 'executor_queue_capacity_tasks{name="handoff"}', values: 0x5}
    alert_rule_test:
      - {eval_time: 0m, alertname: PoolQueueFilling, exp_alerts: []}
      - eval_time: 2m
        alertname: PoolQueueFilling
        exp_alerts:
          - exp_labels: {name: full, severity: warning}
            exp_annotations: {summary: The queue of pool full is at least 80% full.}

  - name: one rejection fires, and is forgotten after five minutes
    interval: 1m
    input_series:
      - {series: 'executor_rejected_tasks_total{name="orders"}', values: 0 0 1x10}
    alert_rule_test:
      - {eval_time: 1m, alertname: PoolRejecting, exp_alerts: []}
      - eval_time: 2m
        alertname: PoolRejecting
        exp_alerts:
          - exp_labels: {name: orders, severity: warning}
            exp_annotations: {summary: Pool orders is rejecting tasks.}
      - {eval_time: 9m, alertname: PoolRejecting, exp_alerts: []}

  - name: shedding above 1%
    interval: 1m
    input_series:
      - {series: 'executor_shed_tasks_total{name="over"}', values: 0+20x5}
      - {series: 'executor_submitted_tasks_total{name="over"}', values: 0+1000x5}
      - {series: 'executor_shed_tasks_total{name="calm"}', values: 0+5x5}
      - {series: 'executor_submitted_tasks_total{name="calm"}', values: 0+1000x5}
    alert_rule_test:
      - eval_time: 5m
        alertname: PoolShedding
        exp_alerts:
          - exp_labels: {name: over, severity: warning}
            exp_annotations: {summary: Pool over sheds more than 1% of its tasks.}

  - name: zombies above 5%, by rate or by stuck workers
    interval: 1m
    input_series:
      - {series: 'executor_zombie_tasks_total{name="late"}', values: 0+6x5}
      - {series: 'executor_idle_seconds_count{name="late"}', values: 0+100x5}
      - {series: 'executor_zombie_tasks_total{name="calm"}', values: 0+4x5}
      - {series: 'executor_idle_seconds_count{name="calm"}', values: 0+100x5}
      - {series: 'executor_zombie_threads{name="calm"}', values: 0 1 0 1 0 1}
      - {series: 'executor_pool_size_threads{name="calm"}', values: 8x5}
      - {series: 'executor_zombie_threads{name="stuck"}', values: 8x5}
      - {series: 'executor_pool_size_threads{name="stuck"}', values: 8x5}
    alert_rule_test:
      - eval_time: 5m
        alertname: PoolZombies
        exp_alerts:
          - exp_labels: {name: late, severity: critical}
            exp_annotations:
              summary: More than 5% of the work of pool late is for callers who have left.
          - exp_labels: {name: stuck, severity: critical}
            exp_annotations:
              summary: More than 5% of the work of pool stuck is for callers who have left.
