# Written by mintage as kustomization.yaml. The next render replaces or removes it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - secret_kept_shop.yaml
  - sealedsecret_db_shop.yaml
