apiVersion: v1
kind: ConfigMap
metadata:
  name: trust-7m42d226h6
  annotations:
    kustomize.sigs.k8s.io/generated: ""
    mintage.dev/generator: Mintage/m
    mintage.dev/hash: "7m42d226h6"
  labels:
    mintage.dev/generated: "true"
data:
  ca.pem: |
    -----BEGIN CERTIFICATE-----
    MIIEGzCCAoOgAwIBAgIUARuK7FaRbI5dVgghy+PrL2Xo3CcwDQYJKoZIhvcNAQEL
    BQAwJDETMBEGA1UEChMKTWludGFnZSBDQTENMAsGA1UEAxMEcm9vdDAeFw0yNjEy
    MjUxNzA3MTRaFw0zNjEyMjUxNzA3MTRaMCQxEzARBgNVBAoTCk1pbnRhZ2UgQ0Ex
    DTALBgNVBAMTBHJvb3QwggGiMA0GCSqGSIb3DQEBAQUAA4IBjwAwggGKAoIBgQCd
    a0/AN4kCe5U35sVcL6EdiTRbmJV0G4184FC4HjQocj7/eDNLRE94QZMJdLsg0sgf
    rhJ+A6mfaSUahm0upXxH//iQhEygHpz4T5p8jsRwGh/xM6gd2FRda1FVk+zjyFRD
    fGT/IodERYX8/fPcyhS6U8Afq1F9OJ4ZrOOrWLdluW72hWCvWLjx9Ers8Utnii3F
    gv8l1FJ3httP1OnxZBcQgnd60JZwLx/YFXGBw1Cl3HLmaRDaefRR+BhT8FuTYY8D
    WzWzfPYqoQJJIZKgtJXWI/U6LcJdN9pYs1p4lEgcmC9ZOEfk6/NVV2HbVseHlGNQ
    qfmajQ80NUi+J7gu2dpHyugqbOMVXc6pGj8sBvw9Aqu5qW0ovhn1q3FeSvU6N+fH
    FqDtQHG0kdsrWesNURxlCOhk7bo31IGA4Dk86n8IqCVz6z7USh5wg1EpNnZyGhQw
    +lX4osOHeoBQE5TNGOfEQzZCuVwxOwlcnGsiYNYLBRsUqeg1bLRFVOcTVoywiyMC
    AwEAAaNFMEMwDgYDVR0PAQH/BAQDAgIEMBIGA1UdEwEB/wQIMAYBAf8CAQAwHQYD
    VR0OBBYEFPAW0ftLV53NK9LcLIK9ixEpD6cKMA0GCSqGSIb3DQEBCwUAA4IBgQB+
    8omHxWg5GzzKMG+CJ9RzA4T1Pxps0VzgTRjLZF8t1YaVS9knC56wuWsXGJ2dQSV7
    IZk0ZgDPmoQJb5i8caL9re2U9r8U59sQVj0gAY835vez/VDUwByXN2hZhDxSL9dk
    KSmUcbUiXPlkc9CbWDCTp4fpM59BQcLBwxa9L9Rh3iZ+no6s8bQUMAfqacdxZ3PB
    7+QnkOvnxzrtzkbGiTISiadce18qHDu8B+EtnJzptZGXveRHT/8NhiLyncZc2moq
    1hdy6s8bJlRuzml2nKP3b6ppSHou50KjSH4+9JI3WJR3jYRHefV+Va+qc/eK93/f
    rvFwf6BMTLV6uDJ2JrNOvSwcBQiVXvbuA0PjHbLKwbY1iH9AGN4M3zwrwfvYKISq
    BUXrJYfUxQLr0w1DqBnMRET25rqJZLPKZ3V0YrIzEXdMZm/OgUOaVOTB+NxaFmgp
    ekFLNi92nMhMCBfOLVtsdT7eOvaNrm12uvFAj3JHEzR1GbNfbZrh5WVKcmlEz68=
    -----END CERTIFICATE-----
