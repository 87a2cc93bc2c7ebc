apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-dev
resources:
  - ../base
generators:
  - ../credentials
patches:
  - target: {kind: ValidatingWebhookConfiguration}
    patch: |
      - {op: replace, path: /metadata/name, value: orders-dev}
      - {op: replace, path: /webhooks/0/clientConfig/url, value: "https://api.dev.shop.example.com/validate"}
