apiVersion: v1
kind: Secret
metadata:
  name: pull-ftdb5t6t4t
  namespace: blog
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/ciphertext-hash: "65262gtbg8"
    mintage.dev/generator: Mintage/shop
    mintage.dev/hash: ftdb5t6t4t
  labels:
    mintage.dev/generated: "true"
type: Opaque
data:
  token: "ENC[AES256_GCM,data:Cu8unvYURutonyfQYehouQX3rny8jt/I,iv:9vefrioZBuW7uowHZ1pwlIbim6LhlIE8i4C4sMmqHis=,tag:cJrJ5+rCMuzhLd/IzKSLyw==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBnNGJiVmI0aXdYRUJOWitn
      bWNxUlN4cnRuazBBQ1ltOFFHRTd5N1NtMkJNCjExWDIyWGVuYVJEKzBXdUkxd1hR
      aGxURmF0aUxxWU44VjNDSExvQXE3dGcKLS0tIDRqR0xreFVsWkV2aWNoWVIrUWZO
      T3dSQUdINVlkdVNtMGJPOG5HcmRqMUkK3NAomfJSlp3BLRzwrDhirwY+i9DpLsFp
      CXKticS/Il4GXNA8g96gNcv7I/9j0u3Pz5ofmIBMm4i0CQum756nxg==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1qhlfaglw77d0ydhgf66qn5j3k3j3m9mdse72mhecyr2mxnu5096sztzsv0
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T14:22:44Z"
  mac: "ENC[AES256_GCM,data:6Bw3lIpPIc9ApQc/9HIOrnFccadD5mtKtV9pgfJkgbglOIMdQVEkBPTSp2Fz/wbpaYafNlsUiRkliCOqOXeJ54Na8n6f4PdB9qCkBADAg7IsWAE395uCv91HFEfbOYE5J7wTMkqha5TxJ0A3WWKsR+p3QeC3nkRuYSY8PKFITOU=,iv:um2Cgdp9WSjrg9sjA5WG9p2CcfY10RQtfSTatNRfCh8=,tag:f/32ReLJBEUAu2v/sytB1g==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
