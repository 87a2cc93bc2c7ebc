apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        - name: mintage
          image: localhost/mintage:dev
          # Argo CD's init container puts this program into the volume var-files.
          command: [/var/run/argocd/argocd-cmp-server]
          env:
            - {name: MINTAGE_AGE_KEY_FILE, value: /identity/key}
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: var-files, mountPath: /var/run/argocd}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            - {name: mintage-plugin, mountPath: /home/argocd/cmp-server/config, readOnly: true}
            - {name: mintage-identity, mountPath: /identity, readOnly: true}
            - {name: mintage-tmp, mountPath: /tmp}
      volumes:
        - {name: mintage-plugin, configMap: {name: mintage-plugin}}
        # Optional, so that a missing identity fails Mintage's applications and no others.
        - {name: mintage-identity, secret: {secretName: mintage-identity, optional: true}}
        - {name: mintage-tmp, emptyDir: {}}
