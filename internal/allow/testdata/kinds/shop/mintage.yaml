apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: shop}
store: vault://secret/shop/prod
seal: {recipients: [age1toy1qqqqqqqqw54saa]}
secretGenerator:
  - name: app
    passwd: {KEY: 16}
    vault: {MAIL: "secret/mail#key"}
    decrypt: true
    envs: [kms.env]
    bash:
      LINE: {exec: 'echo "$K"', secretRef: {K: KEY}}
      SCRIPT: {file: sign.sh, secretRef: {K: KEY}}
