# A fleet of Jetfall servers for Agones. docs/hosting.md says how to use it.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: jetfall
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 28000
          protocol: UDP
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          containers:
            - name: jetfall
              image: registry.example/jetfall:latest  # your build of the Dockerfile
              args: [serve, --plugin, agones, --log-json, --no-record]
              env:
                - name: JETFALL_ADMIN_HOST
                  value: 127.0.0.1
              resources:
                requests:
                  cpu: 100m
                  memory: 384Mi
                limits:
                  memory: 768Mi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - name: home
                  mountPath: /data
                # One key for the fleet, so that its invites differ only in address and port.
                - name: key
                  mountPath: /data/server-key.json
                  subPath: server-key.json
                  readOnly: true
          volumes:
            - name: home
              emptyDir: {}
            - name: key
              secret:
                secretName: jetfall-key
