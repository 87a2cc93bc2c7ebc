# Adds Mintage to an installation of Argo CD, as the plugin "mintage".
# docs/argo-cd.md shows how to name your image and give it an identity.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: mintage-plugin
    files: [plugin.yaml]
patches:
  - path: sidecar.yaml
    target: {kind: Deployment, name: argocd-repo-server}
