# One Reeve worker. UNTESTED: no cluster has run this file.
#
#   reeve worker add pod | kubectl create secret generic reeve-worker --from-file=join=/dev/stdin
#   kubectl create secret generic reeve-providers --from-env-file=keys.env
#   kubectl apply -f docs/workers/kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: reeve-worker
data:
  config.toml: |
    [worker]
    labels = ["linux", "kubernetes"]

    [limits]
    max_sessions = 4
---
# A StatefulSet never runs two pods on one volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: reeve-worker
spec:
  # A join string is for one machine. For another worker, copy this file with other names.
  replicas: 1
  serviceName: reeve-worker
  selector:
    matchLabels: {app: reeve-worker}
  template:
    metadata:
      labels: {app: reeve-worker}
    spec:
      # Agents could read the cluster's token.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Otherwise each start would open the private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          # Put yours here, built from the Containerfile. Its entry point is the init, so give args, and no command.
          image: reeve-worker
          args: [--config, /etc/reeve/config.toml]
          env:
            # The worker keeps this from its agents, which could read a mounted file.
            - name: REEVE_JOIN
              valueFrom:
                secretKeyRef: {name: reeve-worker, key: join}
          envFrom:
            - secretRef: {name: reeve-providers, optional: true}
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /home/node}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/reeve, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: config, configMap: {name: reeve-worker}}
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
