# An invented operator, with each way in which a schema can tell of a reference.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                existingSecret: &text {type: string}
                existingSecretKey: *text
                configMaps: {type: array, items: *text}
                password: &selector
                  properties: {name: *text, key: *text}
                rules: {type: string, description: Rules is the name of a ConfigMap with the rules.}
                licence:
                  description: A reference to the Secret that holds the licence.
                  properties: {name: *text, namespace: *text}
                sources:
                  type: array
                  items:
                    properties: {name: *text, kind: {type: string, enum: [ConfigMap, Secret]}}
                reportSecret: {type: string, description: The Secret that will be created for the report.}
                backends:
                  additionalProperties: {properties: {token: *selector}}
                template:
                  required: [containers]
                  properties:
                    containers: {type: array, items: {properties: {name: *text}}}
                    imagePullSecrets: {type: array, items: {properties: {name: *text}}}
                plugins: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status:
              properties: {secretName: *text}
