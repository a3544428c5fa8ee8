# Scrape every process's /metrics under the job name "spoor". docs/operations.md says what to do about each alert.
groups:
  - name: spoor
    rules:
      - alert: SpoorProcessDown
        expr: up{job="spoor"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not answer" }
      - alert: SpoorRegionHasNoNode
        expr: max by (region) (spoor_nodes{state="active"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Region {{ $labels.region }} has no active node" }
      - alert: SpoorOutboxBlocked
        expr: spoor_outbox_blocked_streams > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "The {{ $labels.service }} cannot publish what it has committed" }
      - alert: SpoorStreamNearlyFull
        expr: max by (stream) (spoor_stream_fill_ratio) > 0.9
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Stream {{ $labels.stream }} is nearly full of unprocessed work" }
      - alert: SpoorConsumerStalled
        expr: >-
          max by (consumer) (min_over_time(spoor_consumer_messages{state="pending"}[15m])) > 0
          unless sum by (consumer) (increase(spoor_messages_total[15m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Consumer {{ $labels.consumer }} has work waiting and finishes none" }
      - alert: SpoorDeadLetters
        expr: max by (service) (spoor_dead_letters) > 0
        labels: { severity: warning }
        annotations: { summary: "The {{ $labels.service }} gave up on {{ $value }} messages" }
      - alert: SpoorExceptions
        expr: sum by (service) (increase(spoor_exceptions_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: "The {{ $labels.service }} logged unexpected exceptions" }
      - alert: SpoorNodeStale
        expr: max by (region) (delta(spoor_nodes{state="stale"}[30m])) > 0
        labels: { severity: warning }
        annotations: { summary: "A node in {{ $labels.region }} stopped sending heartbeats" }
