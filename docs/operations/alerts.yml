# Prometheus alert rules for a daemon that is scraped as the job "reeve".
groups:
  - name: reeve
    rules:
      # The auditor ends an orphan at once, so no scrape may ever see the gauge above zero.
      # The second half is for a count that rose before the daemon's first scrape.
      - alert: ReeveRequestOrphaned
        expr: |
          increase(reeve_requests_stuck_total{reason="orphaned"}[15m]) > 0
          or
          reeve_requests_stuck_total{reason="orphaned"} > 0 and on (job, instance) time() - process_start_time_seconds < 15 * 60
        labels:
          severity: page
        annotations:
          summary: A request was pending with no living owner. This is a bug in Reeve.
          runbook: docs/operations.md#reeverequestorphaned

      - alert: ReeveAnswerUndelivered
        expr: reeve_requests_stuck_current{reason="undelivered"} > 0
        for: 1m
        labels:
          severity: page
        annotations:
          summary: A provider is not reading the answers that it asked for.
          runbook: docs/operations.md#reeveanswerundelivered

      # The delay is the daemon's stuck_after.
      - alert: ReeveRequestUnanswered
        expr: reeve_requests_stuck_current{reason="unanswered"} > 0
        labels:
          severity: info
        annotations:
          summary: An agent is waiting for a person.
          runbook: docs/operations.md#reeverequestunanswered

      - alert: ReeveDown
        expr: up{job="reeve"} == 0
        for: 2m
        labels:
          severity: page
        annotations:
          summary: The daemon does not answer. If it has died, its agents work on only until detach_grace runs out.
          runbook: docs/operations.md#reevedown

      # A service manager can restart it too quickly for ReeveDown. "reeve restart" keeps the process, and so does not count.
      - alert: ReeveRestarting
        expr: changes(process_start_time_seconds{job="reeve"}[30m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: The daemon keeps dying, and being started again.
          runbook: docs/operations.md#reeverestarting

      # Adoption takes about a second.
      - alert: ReeveSessionDetached
        expr: reeve_sessions_detached > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: A session's shim does not answer the daemon.
          runbook: docs/operations.md#reevesessiondetached

      # A lease runs out while there is no daemon, so the next one has counted it before its first scrape, which increase() cannot see.
      - alert: ReeveLeaseExpired
        expr: |
          increase(reeve_leases_expired_total[15m]) > 0
          or
          reeve_leases_expired_total > 0 and on (job, instance) time() - process_start_time_seconds < 15 * 60
        labels:
          severity: warning
        annotations:
          summary: Agents were ended, since no daemon adopted them within detach_grace.
          runbook: docs/operations.md#reeveleaseexpired

      # Keep the delay well below detach_grace.
      - alert: ReeveWorkerCutOff
        expr: reeve_worker_up == 0 and reeve_worker_sessions > 0
        for: 2m
        labels:
          severity: page
        annotations:
          summary: A worker is away, and its agents will be ended when detach_grace runs out.
          runbook: docs/operations.md#reeveworkercutoff

      - alert: ReeveWorkerAway
        expr: reeve_worker_up == 0 and reeve_worker_draining == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A worker has been away for a while, and was not drained.
          runbook: docs/operations.md#reeveworkeraway

      - alert: ReeveWorkerFlapping
        expr: increase(reeve_worker_disconnects_total[30m]) >= 5
        labels:
          severity: warning
        annotations:
          summary: A worker keeps going away and coming back.
          runbook: docs/operations.md#reeveworkerflapping

      - alert: ReeveWorkerLost
        expr: |
          increase(reeve_sessions_worker_lost_total[15m]) > 0
          or
          reeve_sessions_worker_lost_total > 0 and on (job, instance) time() - process_start_time_seconds < 15 * 60
        labels:
          severity: warning
        annotations:
          summary: Sessions were ended, since their worker stayed away or was removed.
          runbook: docs/operations.md#reeveworkerlost

      # A worker's series begin when it first joins, and so may begin above zero.
      - alert: ReeveWorkerMisbehaved
        expr: |
          increase(reeve_worker_violations_total[15m]) > 0
          or
          reeve_worker_violations_total > 0 unless reeve_worker_violations_total offset 15m
        labels:
          severity: warning
        annotations:
          summary: A worker has sent what no Reeve would.
          runbook: docs/operations.md#reeveworkermisbehaved

      # A commit that never ends never reaches the histogram.
      - alert: ReeveCommitStalled
        expr: reeve_commit_oldest_age_seconds > 30
        labels:
          severity: page
        annotations:
          summary: The disk has stopped taking writes, and all work waits for it.
          runbook: docs/operations.md#reevecommitstalled

      - alert: ReeveCommitsSlow
        expr: histogram_quantile(0.9, rate(reeve_commit_seconds_bucket[5m])) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One commit in ten takes over a second.
          runbook: docs/operations.md#reevecommitsslow

      # "reeve status" and the dashboard warn at the same point.
      - alert: ReeveDiskLow
        expr: reeve_disk_free_bytes < reeve_disk_size_bytes / 10 and reeve_disk_free_bytes < 5 * 2 ^ 30
        for: 5m
        labels:
          severity: page
        annotations:
          summary: The disk is nearly full, and the daemon stops when it is.
          runbook: docs/operations.md#reevedisklow

      # A build or a compaction takes much for a moment, so the trend must last, on a disk that is over half full.
      - alert: ReeveDiskFilling
        expr: |
          predict_linear(reeve_disk_free_bytes[1h], 6 * 3600) < 0
          and
          reeve_disk_free_bytes < reeve_disk_size_bytes / 2
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: At this rate the disk is full within six hours.
          runbook: docs/operations.md#reevediskfilling

      # One that lacks room is tried again each minute.
      - alert: ReeveCompactionFailing
        expr: |
          increase(reeve_store_compactions_total{result="failed"}[30m]) >= 3
          unless ignoring (result)
          increase(reeve_store_compactions_total{result="done"}[30m]) > 0
        labels:
          severity: warning
        annotations:
          summary: The store cannot be compacted, so it keeps its free space and deleted text.
          runbook: docs/operations.md#reevecompactionfailing

      # Where threads are deleted all day the gauge is seldom zero, but each compaction removes all that came before it.
      - alert: ReeveDeletedTextStays
        expr: |
          reeve_store_deletions_pending > 0
          unless ignoring (result)
          increase(reeve_store_compactions_total{result="done"}[5m]) > 0
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: The text of a deleted thread has been on the disk for six hours.
          runbook: docs/operations.md#reevedeletedtextstays

      - alert: ReeveActorFailed
        expr: |
          increase(reeve_actor_failures_total[15m]) > 0
          or
          reeve_actor_failures_total > 0 and on (job, instance) time() - process_start_time_seconds < 15 * 60
        labels:
          severity: warning
        annotations:
          summary: An actor panicked, and its work was ended. This is a bug in Reeve.
          runbook: docs/operations.md#reeveactorfailed
