apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      imagePullSecrets:
        - name: pull
      containers:
        - name: api
          image: registry.example.com/shop/api:1.0
          volumeMounts:
            - {name: app, mountPath: /etc/shop}
            - {name: tls, mountPath: /etc/tls}
            - {name: trust, mountPath: /etc/trust}
      volumes:
        - {name: app, secret: {secretName: app}}
        - {name: tls, secret: {secretName: api-tls}}
        - {name: trust, configMap: {name: trust}}
