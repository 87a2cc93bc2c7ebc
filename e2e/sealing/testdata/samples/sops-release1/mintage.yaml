apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: m}
seal: {recipients: [age1v9agqqvnvhd32pj8n8zuul3c8en5vk60kzxfaadxvp7563aqlepqtp0zhh]}
secretGenerator:
  - {name: db, literals: [USER=app], passwd: {PASSWORD: 20}}
  - {name: plain, literals: [A=b]}
