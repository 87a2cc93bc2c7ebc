apiVersion: v1
kind: Secret
metadata:
  name: pull-6h68592cf2
  namespace: shop
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/ciphertext-hash: "9b6hhmft86"
    mintage.dev/generator: Mintage/shop
    mintage.dev/hash: "6h68592cf2"
  labels:
    mintage.dev/generated: "true"
type: Opaque
data:
  token: "ENC[AES256_GCM,data:GhzkGvnLHQouzAz5GB+B6OrDwNhHaXfP,iv:z6mox0AVZKo7fGmPEzzjziuBe2EHotQuZSxDKArSLUQ=,tag:ZwVVCyXWXnlJDuKXOPKAGg==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA5eUFCbkFKalNwM1BhNGVM
      cnVkbUpWWEx6YWJ6eTFteFNtWEZQTE1qblV3CkwxNCtGYURtZHE0a2hwRXRkM2lu
      RjZWV1Yxb08vSjROWGwvb0VWN0FnNFEKLS0tIGgwV3lHQi9NVTY4ZkVzc29oQWZK
      YW8rbG1sZUNOeFhxWC9yQ1czdjZuaHMK7qTDQmzbk2OoWZX6vOX3Pvl4ois/mNXh
      LH1L0kqy8E28esLVT3mZwjKqMUp1cmgeCX2nVcMdejZgaig0qOF38g==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1qhlfaglw77d0ydhgf66qn5j3k3j3m9mdse72mhecyr2mxnu5096sztzsv0
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T14:22:44Z"
  mac: "ENC[AES256_GCM,data:j/59qNsm9wPJ5VYgRwSgHhXnr0Ue5kJi5JivhOiRKA/cSQW9GEg7svaBJqAjK6xbTkdcWR6xD/WoCatekqE/GdQ7Ry+tGcIYejxK6mEOr0Bey2iAM8kgN6QaV+HYrrAL8HLXTmaoroPUCIkAufoEBb8LYGDEX+gvd55SuLg3oC4=,iv:XQ7QwiOtfdwAbm00yaNJeTYlBODGtfMfP3cPUaNS+P8=,tag:U4Qa8ivuPzhAw6KfDiLZOQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
