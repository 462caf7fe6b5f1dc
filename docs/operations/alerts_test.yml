# promtool test rules docs/operations/alerts_test.yml
rule_files:
  - alerts.yml

# Samples are a minute apart, from the time zero.
tests:
  - name: an orphan pages although the gauge never showed it, and the page ends by itself
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="reeve",instance="a"}', values: "-86400x60"}
      - {series: 'reeve_requests_stuck_current{job="reeve",instance="a",reason="orphaned"}', values: "0x60"}
      - {series: 'reeve_requests_stuck_total{job="reeve",instance="a",reason="orphaned"}', values: "0x9 1x50"}
      - {series: 'reeve_requests_stuck_total{job="reeve",instance="a",reason="unanswered"}', values: "0+1x60"}
    alert_rule_test:
      - {alertname: ReeveRequestOrphaned, eval_time: 9m}
      - alertname: ReeveRequestOrphaned
        eval_time: 10m
        exp_alerts: &orphaned
          - exp_labels: {job: reeve, instance: a, reason: orphaned, severity: page}
            exp_annotations:
              summary: A request was pending with no living owner. This is a bug in Reeve.
              runbook: docs/operations.md#reeverequestorphaned
      - {alertname: ReeveRequestOrphaned, eval_time: 30m}

  - name: an orphan before the first scrape pages, and so does one after a restart that leaves the count the same
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="reeve",instance="a"}', values: "0x29 1800x30"}
      - {series: 'reeve_requests_stuck_total{job="reeve",instance="a",reason="orphaned"}', values: "1x60"}
    alert_rule_test:
      - {alertname: ReeveRequestOrphaned, eval_time: 1m, exp_alerts: *orphaned}
      - {alertname: ReeveRequestOrphaned, eval_time: 29m}
      - {alertname: ReeveRequestOrphaned, eval_time: 31m, exp_alerts: *orphaned}

  - name: an undelivered answer pages once it has lasted
    interval: 1m
    input_series:
      - {series: 'reeve_requests_stuck_current{job="reeve",instance="a",reason="undelivered"}', values: "0 1 0 1 1 0"}
    alert_rule_test:
      - {alertname: ReeveAnswerUndelivered, eval_time: 1m}
      - alertname: ReeveAnswerUndelivered
        eval_time: 4m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, reason: undelivered, severity: page}
            exp_annotations:
              summary: A provider is not reading the answers that it asked for.
              runbook: docs/operations.md#reeveanswerundelivered
      - {alertname: ReeveAnswerUndelivered, eval_time: 5m}

  - name: an unanswered request only informs, however long it waits
    interval: 1m
    input_series:
      - {series: 'reeve_requests_stuck_current{job="reeve",instance="a",reason="unanswered"}', values: "0 1x119 0"}
      - {series: 'reeve_requests_stuck_current{job="reeve",instance="a",reason="unsent"}', values: "0 1x119 0"}
    alert_rule_test:
      - {alertname: ReeveRequestUnanswered, eval_time: 0m}
      - alertname: ReeveRequestUnanswered
        eval_time: 1m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, reason: unanswered, severity: info}
            exp_annotations:
              summary: An agent is waiting for a person.
              runbook: docs/operations.md#reeverequestunanswered
      - {alertname: ReeveRequestUnanswered, eval_time: 121m}
    promql_expr_test:
      - {expr: 'ALERTS{severity!="info"}', eval_time: 120m}

  - name: a restart is not an outage, and another job is not Reeve
    interval: 1m
    input_series:
      - {series: 'up{job="reeve",instance="a"}', values: "1 0 1 0 0 0 1"}
      - {series: 'up{job="other",instance="b"}', values: "0x6"}
    alert_rule_test:
      - {alertname: ReeveDown, eval_time: 1m}
      - alertname: ReeveDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, severity: page}
            exp_annotations:
              summary: The daemon does not answer. If it has died, its agents work on only until detach_grace runs out.
              runbook: docs/operations.md#reevedown
      - {alertname: ReeveDown, eval_time: 6m}

  - name: the third restart in half an hour warns
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="reeve",instance="a"}', values: "0x4 300x4 600x4 900x30"}
    alert_rule_test:
      - {alertname: ReeveRestarting, eval_time: 14m}
      - alertname: ReeveRestarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, severity: warning}
            exp_annotations:
              summary: The daemon keeps dying, and being started again.
              runbook: docs/operations.md#reeverestarting
      - {alertname: ReeveRestarting, eval_time: 40m}

  - name: a session that stays detached warns, and one that is being adopted does not
    interval: 1m
    input_series:
      - {series: 'reeve_sessions_detached{job="reeve",instance="a"}', values: "0 64 0 1 1 1 0"}
    alert_rule_test:
      - {alertname: ReeveSessionDetached, eval_time: 1m}
      - {alertname: ReeveSessionDetached, eval_time: 4m}
      - alertname: ReeveSessionDetached
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, severity: warning}
            exp_annotations:
              summary: A session's shim does not answer the daemon.
              runbook: docs/operations.md#reevesessiondetached
      - {alertname: ReeveSessionDetached, eval_time: 6m}

  - name: a lease that ran out in a long outage warns, and so does one in the next outage, which leaves the count the same
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="reeve",instance="a"}', values: "-86400x9 stale _x19 1800x29 stale _x11 4320x30"}
      - {series: 'reeve_leases_expired_total{job="reeve",instance="a"}', values: "0x9 stale _x19 2x29 stale _x11 2x30"}
    alert_rule_test:
      - {alertname: ReeveLeaseExpired, eval_time: 9m}
      - alertname: ReeveLeaseExpired
        eval_time: 30m
        exp_alerts: &expired
          - exp_labels: {job: reeve, instance: a, severity: warning}
            exp_annotations:
              summary: Agents were ended, since no daemon adopted them within detach_grace.
              runbook: docs/operations.md#reeveleaseexpired
      - {alertname: ReeveLeaseExpired, eval_time: 46m}
      - {alertname: ReeveLeaseExpired, eval_time: 72m, exp_alerts: *expired}
      - {alertname: ReeveLeaseExpired, eval_time: 90m}

  - name: a lease that an old process counts warns too
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="reeve",instance="a"}', values: "-86400x40"}
      - {series: 'reeve_leases_expired_total{job="reeve",instance="a"}', values: "0x9 1x30"}
    alert_rule_test:
      - {alertname: ReeveLeaseExpired, eval_time: 10m, exp_alerts: *expired}
      - {alertname: ReeveLeaseExpired, eval_time: 30m}

  - name: a worker that is away with sessions pages until they are given up, and neither a restart nor an empty one does
    interval: 1m
    input_series:
      - {series: 'reeve_worker_up{job="reeve",instance="a",worker="busy"}', values: "1 0 1 0x20"}
      - {series: 'reeve_worker_sessions{job="reeve",instance="a",worker="busy"}', values: "3x13 0x9"}
      - {series: 'reeve_worker_up{job="reeve",instance="a",worker="empty"}', values: "0x23"}
      - {series: 'reeve_worker_sessions{job="reeve",instance="a",worker="empty"}', values: "0x23"}
    alert_rule_test:
      - {alertname: ReeveWorkerCutOff, eval_time: 1m}
      - {alertname: ReeveWorkerCutOff, eval_time: 4m}
      - alertname: ReeveWorkerCutOff
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, worker: busy, severity: page}
            exp_annotations:
              summary: A worker is away, and its agents will be ended when detach_grace runs out.
              runbook: docs/operations.md#reeveworkercutoff
      - {alertname: ReeveWorkerCutOff, eval_time: 14m}

  - name: a worker that stays away warns, unless it was drained
    interval: 1m
    input_series:
      - {series: 'reeve_worker_up{job="reeve",instance="a",worker="gone"}', values: "1 0x19 1"}
      - {series: 'reeve_worker_draining{job="reeve",instance="a",worker="gone"}', values: "0x21"}
      - {series: 'reeve_worker_up{job="reeve",instance="a",worker="drained"}', values: "1 0x20"}
      - {series: 'reeve_worker_draining{job="reeve",instance="a",worker="drained"}', values: "1x21"}
    alert_rule_test:
      - {alertname: ReeveWorkerAway, eval_time: 15m}
      - alertname: ReeveWorkerAway
        eval_time: 16m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, worker: gone, severity: warning}
            exp_annotations:
              summary: A worker has been away for a while, and was not drained.
              runbook: docs/operations.md#reeveworkeraway
      - {alertname: ReeveWorkerAway, eval_time: 21m}

  - name: a worker that keeps leaving warns, and one that is restarted twice does not
    interval: 1m
    input_series:
      - {series: 'reeve_worker_disconnects_total{job="reeve",instance="a",worker="poor"}', values: "0x30 1+1x5 6x40"}
      - {series: 'reeve_worker_disconnects_total{job="reeve",instance="a",worker="upgraded"}', values: "0x30 1 2x45"}
    alert_rule_test:
      - {alertname: ReeveWorkerFlapping, eval_time: 33m}
      - alertname: ReeveWorkerFlapping
        eval_time: 36m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, worker: poor, severity: warning}
            exp_annotations:
              summary: A worker keeps going away and coming back.
              runbook: docs/operations.md#reeveworkerflapping
      - {alertname: ReeveWorkerFlapping, eval_time: 70m}

  - name: lost sessions warn for a while, also before the first scrape
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="reeve",instance="a"}', values: "0x60"}
      - {series: 'reeve_sessions_worker_lost_total{job="reeve",instance="a"}', values: "2x29 5x30"}
    alert_rule_test:
      - alertname: ReeveWorkerLost
        eval_time: 1m
        exp_alerts: &lost
          - exp_labels: {job: reeve, instance: a, severity: warning}
            exp_annotations:
              summary: Sessions were ended, since their worker stayed away or was removed.
              runbook: docs/operations.md#reeveworkerlost
      - {alertname: ReeveWorkerLost, eval_time: 29m}
      - {alertname: ReeveWorkerLost, eval_time: 30m, exp_alerts: *lost}
      - {alertname: ReeveWorkerLost, eval_time: 50m}

  - name: a violation warns, also one by a worker that has only just joined
    interval: 1m
    input_series:
      - {series: 'reeve_worker_violations_total{job="reeve",instance="a",worker="odd"}', values: "_x20 1x29 2x30"}
      - {series: 'reeve_worker_violations_total{job="reeve",instance="a",worker="sound"}', values: "_x20 0x60"}
    alert_rule_test:
      - alertname: ReeveWorkerMisbehaved
        eval_time: 21m
        exp_alerts: &misbehaved
          - exp_labels: {job: reeve, instance: a, worker: odd, severity: warning}
            exp_annotations:
              summary: A worker has sent what no Reeve would.
              runbook: docs/operations.md#reeveworkermisbehaved
      - {alertname: ReeveWorkerMisbehaved, eval_time: 49m}
      - {alertname: ReeveWorkerMisbehaved, eval_time: 50m, exp_alerts: *misbehaved}
      - {alertname: ReeveWorkerMisbehaved, eval_time: 70m}

  - name: a commit that does not end pages
    interval: 1m
    input_series:
      - {series: 'reeve_commit_oldest_age_seconds{job="reeve",instance="a"}', values: "0 5 65 0"}
    alert_rule_test:
      - {alertname: ReeveCommitStalled, eval_time: 1m}
      - alertname: ReeveCommitStalled
        eval_time: 2m
        exp_alerts:
          - exp_labels: {job: reeve, instance: a, severity: page}
            exp_annotations:
              summary: The disk has stopped taking writes, and all work waits for it.
              runbook: docs/operations.md#reevecommitstalled
      - {alertname: ReeveCommitStalled, eval_time: 3m}

  - name: slow commits warn, and neither quick ones nor none do
    interval: 1m
    input_series:
      - {series: 'reeve_commit_seconds_bucket{job="reeve",instance="slow",le="1.024"}', values: "0+50x20"}
      - {series: 'reeve_commit_seconds_bucket{job="reeve",instance="slow",le="4.096"}', values: "0+100x20"}
      - {series: 'reeve_commit_seconds_bucket{job="reeve",instance="slow",le="+Inf"}', values: "0+100x20"}
      - {series: 'reeve_commit_seconds_bucket{job="reeve",instance="quick",le="1.024"}', values: "0+99x20"}
      - {series: 'reeve_commit_seconds_bucket{job="reeve",instance="quick",le="+Inf"}', values: "0+100x20"}
      - {series: 'reeve_commit_seconds_bucket{job="reeve",instance="idle",le="1.024"}', values: "0x20"}
      - {series: 'reeve_commit_seconds_bucket{job="reeve",instance="idle",le="+Inf"}', values: "7x20"}
    alert_rule_test:
      - {alertname: ReeveCommitsSlow, eval_time: 9m}
      - alertname: ReeveCommitsSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: reeve, instance: slow, severity: warning}
            exp_annotations:
              summary: One commit in ten takes over a second.
              runbook: docs/operations.md#reevecommitsslow

  - name: a nearly full disk pages once that has lasted, and neither a large one with gigabytes left nor a small empty one does
    interval: 1m
    input_series:
      - {series: 'reeve_disk_size_bytes{job="reeve",instance="low"}', values: "100e9x11"}
      - {series: 'reeve_disk_free_bytes{job="reeve",instance="low"}', values: "20e9 4e9x9 20e9"}
      - {series: 'reeve_disk_size_bytes{job="reeve",instance="large"}', values: "1000e9x11"}
      - {series: 'reeve_disk_free_bytes{job="reeve",instance="large"}', values: "50e9x11"}
      - {series: 'reeve_disk_size_bytes{job="reeve",instance="small"}', values: "2e9x11"}
      - {series: 'reeve_disk_free_bytes{job="reeve",instance="small"}', values: "1e9x11"}
    alert_rule_test:
      - {alertname: ReeveDiskLow, eval_time: 5m}
      - alertname: ReeveDiskLow
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: reeve, instance: low, severity: page}
            exp_annotations:
              summary: The disk is nearly full, and the daemon stops when it is.
              runbook: docs/operations.md#reevedisklow
      - {alertname: ReeveDiskLow, eval_time: 11m}

  - name: a disk that keeps filling warns hours ahead, and neither a slow one, a single drop nor one that is mostly empty does
    interval: 1m
    input_series:
      - {series: 'reeve_disk_size_bytes{job="reeve",instance="filling"}', values: "100e9x120"}
      - {series: 'reeve_disk_free_bytes{job="reeve",instance="filling"}', values: "45e9-15e7x120"}
      - {series: 'reeve_disk_size_bytes{job="reeve",instance="slow"}', values: "100e9x120"}
      - {series: 'reeve_disk_free_bytes{job="reeve",instance="slow"}', values: "45e9-1e7x120"}
      - {series: 'reeve_disk_size_bytes{job="reeve",instance="drop"}', values: "100e9x120"}
      - {series: 'reeve_disk_free_bytes{job="reeve",instance="drop"}', values: "45e9x9 25e9x110"}
      - {series: 'reeve_disk_size_bytes{job="reeve",instance="roomy"}', values: "1000e9x120"}
      - {series: 'reeve_disk_free_bytes{job="reeve",instance="roomy"}', values: "990e9-3e9x120"}
    alert_rule_test:
      - {alertname: ReeveDiskFilling, eval_time: 59m}
      - alertname: ReeveDiskFilling
        eval_time: 71m
        exp_alerts:
          - exp_labels: {job: reeve, instance: filling, severity: warning}
            exp_annotations:
              summary: At this rate the disk is full within six hours.
              runbook: docs/operations.md#reevediskfilling
      - {alertname: ReeveDiskLow, eval_time: 71m}

  - name: compactions that keep failing warn until one is done, and a single failure does not
    interval: 1m
    input_series:
      - {series: 'reeve_store_compactions_total{job="reeve",instance="failing",result="failed"}', values: "0+1x10 10x9"}
      - {series: 'reeve_store_compactions_total{job="reeve",instance="failing",result="done"}', values: "5x10 6x9"}
      - {series: 'reeve_store_compactions_total{job="reeve",instance="once",result="failed"}', values: "0 1x19"}
      - {series: 'reeve_store_compactions_total{job="reeve",instance="once",result="done"}', values: "5x20"}
    alert_rule_test:
      - {alertname: ReeveCompactionFailing, eval_time: 1m}
      - alertname: ReeveCompactionFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: reeve, instance: failing, result: failed, severity: warning}
            exp_annotations:
              summary: The store cannot be compacted, so it keeps its free space and deleted text.
              runbook: docs/operations.md#reevecompactionfailing
      - {alertname: ReeveCompactionFailing, eval_time: 11m}

  - name: deleted text that stays for hours warns, and deletions that compactions keep up with do not
    interval: 1m
    input_series:
      - {series: 'reeve_store_deletions_pending{job="reeve",instance="stuck"}', values: "1x369 0"}
      - {series: 'reeve_store_compactions_total{job="reeve",instance="stuck",result="done"}', values: "0x369 1"}
      - {series: 'reeve_store_deletions_pending{job="reeve",instance="busy"}', values: "1x370"}
      - {series: 'reeve_store_compactions_total{job="reeve",instance="busy",result="done"}', values: "0x179 1x190"}
    alert_rule_test:
      - {alertname: ReeveDeletedTextStays, eval_time: 359m}
      - alertname: ReeveDeletedTextStays
        eval_time: 6h
        exp_alerts:
          - exp_labels: {job: reeve, instance: stuck, severity: warning}
            exp_annotations:
              summary: The text of a deleted thread has been on the disk for six hours.
              runbook: docs/operations.md#reevedeletedtextstays
      - {alertname: ReeveDeletedTextStays, eval_time: 370m}

  - name: a panic warns, also one during recovery, before the first scrape
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="reeve",instance="a"}', values: "0x60"}
      - {series: 'reeve_actor_failures_total{job="reeve",instance="a",kind="ledger"}', values: "1x29 2x30"}
      - {series: 'reeve_actor_failures_total{job="reeve",instance="a",kind="run"}', values: "0x60"}
    alert_rule_test:
      - alertname: ReeveActorFailed
        eval_time: 1m
        exp_alerts: &failed
          - exp_labels: {job: reeve, instance: a, kind: ledger, severity: warning}
            exp_annotations:
              summary: An actor panicked, and its work was ended. This is a bug in Reeve.
              runbook: docs/operations.md#reeveactorfailed
      - {alertname: ReeveActorFailed, eval_time: 29m}
      - {alertname: ReeveActorFailed, eval_time: 30m, exp_alerts: *failed}
      - {alertname: ReeveActorFailed, eval_time: 50m}
