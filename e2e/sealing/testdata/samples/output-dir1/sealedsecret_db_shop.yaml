# Written by mintage as sealedsecret_db_shop.yaml. The next render replaces or removes it.
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  name: db-t7m8mct42d
  namespace: shop
  labels:
    mintage.dev/generated: "true"
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/ciphertext-hash: k5mhcm9d4m
    mintage.dev/generator: SecretGenerator/shop/db
    mintage.dev/hash: t7m8mct42d
spec:
  encryptedData:
    PASSWORD: AQAvhVCXckOrcqALlEJx4kMNOJF9trMkRElF+zuyOycGTtlcqAHn8JKHQr6MlD4t/7vJy2oIO5chU6tdcyjxXF/uOQ7sn8HayTvZDp74BFwpIykcE60ADY1ERyim3sbHleWGQtJ5QxZ2xJIx3vULi5/WSrv2X+LTIMyeGxjFu0cy1MvhNSc59GIqMbpN/K+7vBfi2A1d2Fya6hhZOVQixYIg62jmc77hdsUVugbhEVLhZAONxRQwjuZZw4xi4KX7xTyVMXoq8//f0wsCHyOhSR2piVS81phK+/hy4pcWay38rVvLxetjDshGIGNNb13ic74e+dhzjhA/0u+WM70oO38ezVIGonMoeVFH0VL+OkdHPGP+Z+mcUtpnomFAPgc8vswW1uqF
    USER: AQBO1BJMI7CD4QTcw+R5zwkws+PUYwVLeH3ecJXBmsPkWz9wqzutXzjurzGwH/ahlexyP2/7BsLRtU3t+zptssC0K3KonQTaYS7HhFK+AEYQneM3oVJBrEJCB0eVpSm9wk6HzLDuLFC1cdwqXtkKSxvpap30Nmm736B32u1Z5wo9MrmjJgZKCaYphfsiOIFVqB8KIGxgJh/lCHg0ajOLFATKkF8sskt6jUeq6tXXO8N5mwcEiZFYU3JXjApJOm0TgP45V7cVdbw8GlbJwtzXwhhXtG/dMVJnlhJD4Li6yYT8BmRcOQQuayO5XWh733eZvAExqdO2Bg77l+6chCZWIKd8AFycRvwt378tldaII9sWxxUOSw==
  template:
    metadata:
      name: db-t7m8mct42d
      namespace: shop
      labels:
        mintage.dev/generated: "true"
      annotations:
        kustomize.sigs.k8s.io/generated: ""
        mintage.dev/generator: SecretGenerator/shop/db
        mintage.dev/hash: t7m8mct42d
    type: Opaque
