apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: m}
seal: {recipients: [age1v9agqqvnvhd32pj8n8zuul3c8en5vk60kzxfaadxvp7563aqlepqtp0zhh]}
configMapGenerator:
  - {name: trust, caCert: {ca.pem: root}}
secretGenerator:
  - {name: root, cert: {ca: true}}
