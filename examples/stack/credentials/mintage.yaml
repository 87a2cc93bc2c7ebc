apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: shop}
vars: {domain: shop.example.com, logLevel: warn, adminToken: first}
varsFiles: [vars.yaml]
configMapGenerator:
  - {name: trust, caCert: {ca.pem: [root, partner-ca]}}
secretGenerator:
  - {name: root, cert: {ca: true, algorithm: ecdsa}}
  - {name: partner-ca, cert: {ca: true}}
  - {name: issuing, cert: {ca: true, caRef: root, duration: 730d}}
  - name: api-tls
    type: kubernetes.io/tls
    cert:
      caRef: issuing
      commonName: api
      organizations: [shop]
      hosts: ["api.{{ .domain }}", "spiffe://shop/api"]
      usages: [server, client]
      algorithm: ecdsa
      duration: 90d
      renewBefore: 30d
      includeCA: true
  - name: app
    passwd: {ADMIN: 32, JWT_SECRET: 48, STOREPASS: 24}
    supplied: [VENDOR_KEY]
    random: {COOKIE: {bytes: 32, encoding: base64url}, INSTANCE: uuid}
    hash: {ADMIN_HASH: {of: ADMIN, algorithm: argon2id}}
    jwt: {ANON: {key: JWT_SECRET, algorithm: HS256, claims: {role: anon}, duration: 365d}}
    key: {wg.key: {algorithm: x25519, encoding: wireguard, publicKey: wg.pub}}
    keystore:
      keystore.p12: {cert: api-tls, password: STOREPASS}
      truststore.p12: {trust: [root], password: STOREPASS}
    compose:
      app.ini: |
        [server]
        url = https://api.{{ .domain }}
        log_level = {{ .logLevel }}
        instance = {{ secret "INSTANCE" }}

        [security]
        admin_hash = {{ secret "ADMIN_HASH" }}
        cookie_key = {{ secret "COOKIE" }}
        vendor_key = {{ secret "VENDOR_KEY" }}
      URL: 'https://admin:{{ secret "ADMIN" | urlquery }}@{{ .domain }}'
    omit: [ADMIN]
    rotate: {ADMIN: "{{ .adminToken }}"}
  - name: pull
    supplied: [token]
    registry: {registry.example.com: {username: bot, password: token}}
    omit: [token]
