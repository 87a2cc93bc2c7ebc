apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: shop}
storeId: sample
seal: {recipients: [age1qhlfaglw77d0ydhgf66qn5j3k3j3m9mdse72mhecyr2mxnu5096sztzsv0]}
secretGenerator:
  - name: pull
    namespace: shop
    passwd: {token: 16, inner: 16}
    omit: [inner]
    distribute: {namespaces: [blog]}
