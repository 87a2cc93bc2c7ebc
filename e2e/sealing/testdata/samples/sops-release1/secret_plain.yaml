apiVersion: v1
kind: Secret
metadata:
  name: plain-2mb2c6gdk8
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/generator: Mintage/m
    mintage.dev/hash: "2mb2c6gdk8"
  labels:
    mintage.dev/generated: "true"
type: Opaque
data:
  A: "ENC[AES256_GCM,data:r1YLRA==,iv:NiyC5WmRV7VzPeNAq+zaTPWI67L8r0IzgZS3wyXlhiM=,tag:NNplvFixTea4HtpqA2FD6A==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBuRnEvVnB2ZDN2RU45SENM
      UGdaR1M5NnhSUEdCWHR4dnFUTW1WTGI5KzFBCk9MWHFJZGNVOW5MclRXLzM4b09s
      cVJ5T25XbCt5Rkd5SDVvVWdCNUVVQTgKLS0tIFJ6b3Zka2JsUUxsbGx5Z3A2N25t
      dDdaMnZiMWFTUFF6UlJ1Z2pSV0FDOUUKWnMmQKulsuHkoFdWE8OMqIcU4z1Dy8Rb
      RuRxSdWCsYOlRh1SavHCwYfG2zFK71tSxa0WinEA+X04+ELTSAuAeQ==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1v9agqqvnvhd32pj8n8zuul3c8en5vk60kzxfaadxvp7563aqlepqtp0zhh
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:28:01Z"
  mac: "ENC[AES256_GCM,data:0LHbzehdCclfH5Km58SwJAU7uDegtNWi9e4Lwg2uIkaOZsxjumB3IWz8JWqD7foGT4WVxGHfGFijfMhaAao3TlMG1n704zCj5LY8lV78wz+KmlomS3lg9VPbyPs5IO6syjOa51sEZ68Lk5Rcxj9e907pn2Z4nLR1NEuLvdYk9tk=,iv:XCv8po2dc89x8pAN3vySvkfKSlml+Z+1E8Fby8moB3M=,tag:4aObOWRPEKV//ZxSTEOu1g==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
