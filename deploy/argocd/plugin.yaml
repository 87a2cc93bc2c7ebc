apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: mintage
spec:
  generate:
    command: [/mintage, argocd]
