# Written by mintage as secret_kept_shop.yaml. The next render replaces or removes it.
apiVersion: v1
kind: Secret
metadata:
  name: kept-m59k2mg8ff
  namespace: shop
  labels:
    mintage.dev/generated: "true"
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/ciphertext-hash: bg5d5hcb6b
    mintage.dev/generator: Mintage/shop/sops
    mintage.dev/hash: m59k2mg8ff
type: Opaque
data:
  PASSWORD: "ENC[AES256_GCM,data:MwLIdr+rKDkvnWZmpxuW1UfwKMBgN5QjmkraAw==,iv:sC5IKTbwkr7+NlfTdEf4+I+UIEx8vxjQtFqUxFVmtMA=,tag:luwYSYrcSdhXP2FF9BP0Fg==,type:str]"
  USER: "ENC[AES256_GCM,data:x+Z8rA==,iv:vm3jJ8Kc+0dRk0USj5XRfj5Iv5PspDc0ydumCrKFzdc=,tag:7XQcFuLtBUOu8+fYChYPzA==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB3RUFXYjIyZVBXUTlVMjFN
      Vm4yeG5EYWF4c2x4TkpJeWhVcTN4Uk5OMVMwClhwNWVmVHVFaUNXZHFaZ2JTYlRu
      WU5XeW1SWUlrbk9QdkFrVGRoL08xa0UKLS0tIFNldk42SzFvc1ZmbkxsNWFzYUZw
      dUFSZ1pwOUxHUGc3VWZ5UW5GRE1VaU0K+ZscZQNmGB5B1TbfvKcb2u1LvUvSsJZC
      PFLJzqmqL6Gkyq1cM3zgSnNWq6fPAkUspAe5T7xvHca1v54iwrb4gA==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1utqzludehtyhv7w734qnyd6zadnk5u4admnuwqewcumdmuh7l48sdn0n8h
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:28:02Z"
  mac: "ENC[AES256_GCM,data:gmrAcvaCK4Pm8k+FsGoFRLZZYGfK8aWjaHJEtksUlgCNDmQPsn5Av6zzThISWQv2hqJLod3fhvQhnjEkHqAmSW5wjL1uL6IuwTeYFmzstkGoVTFYAUepmJFHynISlfHhxY/piTKilsc+lEo9MfAFfU9mpUowYJYtOiyfWsOk4lM=,iv:4VUo0xwkhP8ajLBwCY+zRcZFwuuEvn6dOFDFJDo5gQU=,tag:dS8e2p10b3parWxjyNgqew==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
