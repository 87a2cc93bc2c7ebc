apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: orders
  annotations:
    mintage.dev/inject-ca: root
webhooks:
  - name: orders.shop.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      url: https://api.shop.example.com/validate
      # This is no base64, so the API server refuses a build in which Mintage has not replaced it.
      caBundle: mintage-fills-this
    rules:
      - {apiGroups: [shop.example.com], apiVersions: [v1], operations: [CREATE], resources: [orders]}
