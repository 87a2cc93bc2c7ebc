apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: sample}
secretGenerator:
  - {name: root, cert: {ca: true, algorithm: ecdsa, duration: 100y}}
  - {name: api, cert: {caRef: root, hosts: [api.test], algorithm: ecdsa, duration: 99y, includeCA: true}}
  - name: java
    passwd: {PASS: 24}
    keystore:
      key.p12: {cert: api, password: PASS}
      trust.p12: {trust: [root], password: PASS}
