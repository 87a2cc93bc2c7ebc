# A few fields of kinds that the table knows, and one that a later release might add.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  names: {kind: ServiceMonitor}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                jobLabel: &text {type: string}
                endpoints:
                  type: array
                  items:
                    properties:
                      port: *text
                      basicAuth:
                        properties:
                          password: &selector
                            properties: {name: *text, key: *text, optional: {type: boolean}}
                      oauth2:
                        properties:
                          clientSecret: *selector
                          tlsConfig:
                            properties:
                              serverName: *text
                              ca: {properties: {configMap: *selector, secret: *selector}}
                      proxyConnectHeader:
                        additionalProperties: {type: array, items: *selector}
                      addedLater: *selector
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: secretstores.external-secrets.io}
spec:
  group: external-secrets.io
  names: {kind: SecretStore}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                provider:
                  properties:
                    webhook:
                      properties:
                        caProvider:
                          properties: {name: &text {type: string}, key: *text, type: {type: string, enum: [Secret, ConfigMap]}}
                        secrets:
                          type: array
                          items:
                            properties:
                              name: *text
                              secretRef: {properties: {name: *text, key: *text, namespace: *text}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kafkaconnects.kafka.strimzi.io}
spec:
  group: kafka.strimzi.io
  names: {kind: KafkaConnect}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                build: {properties: {output: {properties: {image: &text {type: string}, pushSecret: *text}}}}
                template:
                  properties:
                    pod:
                      properties:
                        volumes:
                          type: array
                          items: {properties: {name: *text, configMap: {properties: {name: *text}}}}
