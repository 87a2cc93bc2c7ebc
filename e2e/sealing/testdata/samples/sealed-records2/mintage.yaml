apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: sops, namespace: shop}
seal: {recipients: [age1utqzludehtyhv7w734qnyd6zadnk5u4admnuwqewcumdmuh7l48sdn0n8h]}
secretGenerator:
  - {name: kept, literals: [USER=app], passwd: {PASSWORD: 20}}
---
apiVersion: mintage.dev/v1
kind: SecretGenerator
metadata: {name: db, namespace: shop}
seal: {format: sealed-secrets, cert: cert.pem}
literals: [USER=app]
passwd: {PASSWORD: 20}
