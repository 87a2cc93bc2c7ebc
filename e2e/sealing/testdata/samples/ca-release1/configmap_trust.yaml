apiVersion: v1
kind: ConfigMap
metadata:
  name: trust-hdf9m74gm9
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/generator: Mintage/m
    mintage.dev/hash: hdf9m74gm9
  labels:
    mintage.dev/generated: "true"
data:
  ca.pem: |
    -----BEGIN CERTIFICATE-----
    MIIEGzCCAoOgAwIBAgIUP0Myhrq/co7mWZTEieJ8cod0qdkwDQYJKoZIhvcNAQEL
    BQAwJDETMBEGA1UEChMKTWludGFnZSBDQTENMAsGA1UEAxMEcm9vdDAeFw0yNjEy
    MjUxNzA3MTNaFw0zNjEyMjUxNzA3MTNaMCQxEzARBgNVBAoTCk1pbnRhZ2UgQ0Ex
    DTALBgNVBAMTBHJvb3QwggGiMA0GCSqGSIb3DQEBAQUAA4IBjwAwggGKAoIBgQC6
    ef36mh65e650dV7rTZ/Ip0i9dbzslCnMO53zYC6IMzmyTBZcFvAD0Go2D7mVYqku
    BFPZz0IA3xVg1mynKVzy8YvmK+mzKIReVnuOgRqL4qOcGsAzwK94vK7rzCEQHE1F
    IRXrx/mvZ5fa0/18j/ivraHBg39XqbNdv1KJLdqIOHnoJyNF1Z2ITO/KEfblPTZZ
    DH7hqYZ5+ZqrPxMYAhfDBo1XNnkIiqa/UEBZsR6MqdD3dNa2HuPn1ncIraIovZg7
    iJS/UycjGKqdkqHgZHvNA5PnHXws9qz64sN+7k1+HUtKvG9N0P1oYoruSDPopdLx
    ek1ExzS0iAlm6IelrQreqydPpikky0rNTofP9LfqfzWqSeVzkzfZnNKtu481MfNH
    U+ZvOOqQv7BnZoDVBGDbINft9N42ETxXWU1Q4Rgb4morRjnqZUIYLBz+VgiOugyG
    zsG0ngtGG5tOYBVniMOh+rG+sVtTyBQ1EOLbkyh6Gww+DoKOGMuYvqkHQg9Vkb0C
    AwEAAaNFMEMwDgYDVR0PAQH/BAQDAgIEMBIGA1UdEwEB/wQIMAYBAf8CAQAwHQYD
    VR0OBBYEFD5OiOEXOMlBBMFZcgVGvvp1lYkmMA0GCSqGSIb3DQEBCwUAA4IBgQB6
    ZKQA6iE0G1vvyHOkJaoooxr/b5PmbDMTaL8Ukr/eiTbvkRrobXKACPyLmseB4P4p
    Vn/aCtGk/HpVyotwYfhJ6svIKZV8WnA2J5WgN8opvvRAhAKibTngQgjXB7r2395V
    1kl5ZEkMRukyLMry4RZJrc46LNH1gnLuBYuWcJdsoo2fibQBk5NF/SiVgQWVdxlE
    zXNvImbWyk6lNpRvkfJPBIJwPvNhFqHtStEXdTaCtNM8sFxV8GFNbyOu8qAA679S
    +uRIdLa2MR2t2moLCJRbOaMkWtT8UW2Xf39YyRlgunnghw9/I5oXhCYAVJzEyAHX
    VYMFfh5xflQ4IitY3X3pzlM0ZWMnnXaaEP1hBoSCuHXjww3xHutP2CmPDnT3OCHE
    mm5j9HKZgHqgW7XlrZKaLzmOBkOx1Wl5ADNqJ+pMG0Jh7nvDj5ofSSrQPDzPnS9S
    UF1/ZixuwzacdaskiQATADb7qZvrr9m9Ke/cRCwPXWv/lyIKoQmCoeA4GKApScQ=
    -----END CERTIFICATE-----
