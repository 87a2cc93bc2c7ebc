apiVersion: v1
kind: Secret
metadata:
  name: db-d49hgbk79g
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/generator: Mintage/m
    mintage.dev/hash: d49hgbk79g
  labels:
    mintage.dev/generated: "true"
type: Opaque
data:
  PASSWORD: "ENC[AES256_GCM,data:/xUru9dhJ/iIukdc5NOLEDHKmtr42Fts4NWmmg==,iv:zdPbI7+8BLgJZzLww/ZLw4c29QO1ISJNayHRda7sf2U=,tag:gcBHpRoWwBdI0KSJB6ORQw==,type:str]"
  USER: "ENC[AES256_GCM,data:teaTRg==,iv:zes6pOalsPB2zSdBh9K8+AGo9Ng94w+ExtAbuUHmFcI=,tag:z3NepKtBh17WR0P8BiS+1A==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB3K1ovcWZ0MVZ3MXpDaVF2
      U24zTm5lN203K2R4b0xKTGovc1BNZHlQUGlvCnhpdTVZdlNqRjBZcTlWa29ON2F6
      NDJDNWxvMlJDTkhNMStQZm5CRk9BaDQKLS0tIFlueFVCNThUUytFQ08rczlVM2VG
      OE8wT0VMWFZjU25TK095R0JEK1RjdmMKn/PXVxaZABhFqACXMfichr7qqQmZg0Dw
      7AGH5ia2HjNTNjkw30zvNkzP3Sn0v+0cyBwxiC/C4yDq5wTTID0qBQ==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1v9agqqvnvhd32pj8n8zuul3c8en5vk60kzxfaadxvp7563aqlepqtp0zhh
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:28:01Z"
  mac: "ENC[AES256_GCM,data:tlFoPuWKxnoqOaWp7zTn9oudXXfdYNjzQucIwlvh1isHm+PEEWD28ElmVq7TPIeUjytk7a2N5m/ZwxcILP/3g+MTrHUpxTsZulwzm/fzKmcCTHWjck47qpI0qK9tLeRkJqmH5ayDUhk4L17UgRtYzOI4X6BAsChaVqVQ2nk3g5E=,iv:YRglZc6Nrb7DsKH3l4uhnmP49EF0lT7bMql2cZncADA=,tag:zgYRQXUiNUJHAG9l7i6eHg==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
