# A whole configuration for Prometheus. To use your own, copy the job and the rule file into it.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: reeve
    static_configs:
      - targets: ["127.0.0.1:7373"]
