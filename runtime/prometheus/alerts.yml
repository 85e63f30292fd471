groups:
  - name: poolguard
    rules:
      - alert: PoolQueueFilling
        expr: executor_queued_tasks / (executor_queue_capacity_tasks > 0) >= 0.8
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The queue of pool {{ $labels.name }} is at least 80% full.

      - alert: PoolRejecting
        expr: increase(executor_rejected_tasks_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Pool {{ $labels.name }} is rejecting tasks.

      - alert: PoolShedding
        expr: rate(executor_shed_tasks_total[5m]) / rate(executor_submitted_tasks_total[5m]) > 0.01
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Pool {{ $labels.name }} sheds more than 1% of its tasks.

      # The second half catches workers so stuck that nothing finishes any more.
      - alert: PoolZombies
        expr: >
          rate(executor_zombie_tasks_total[5m]) / rate(executor_idle_seconds_count[5m]) > 0.05
          or min_over_time(executor_zombie_threads[2m]) / executor_pool_size_threads > 0.05
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: More than 5% of the work of pool {{ $labels.name }} is for callers who have left.
