apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  KEY2: "ENC[AES256_GCM,data:hBNg4A==,iv:3zfUPcXn3bq12mrBxyiDxin4m96pWaB5q81G8L8xDP4=,tag:0aArLSbrJybHRoxadR1pRA==,type:str]"
  KEY10: "ENC[AES256_GCM,data:wlb2ZA==,iv:psjN9HSvte6LDXw90KEvhjkq43O25OfnVTT3hgb+GrY=,tag:NWsh76YI5GpyzJiLmxTdrA==,type:str]"
  empty: ""
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBuZWFxVmlDSmV5aVpOd0tq
      M09oWk03c2k1ZkozQ2tJNDFjellHWWZGdVI4ClJWZjViYTFXWnA4NGp3a3d5SWxZ
      NTBwR2hPclFZY0dmTHZaSkFCdjhWcXcKLS0tIGVlc0Y3cThTQTBiZFAyRW5XTUgv
      WkxOMGhLLzcyNVVzTk5YSWhLRXZNLzgK1flM0DRt+8Xnmz21LZGHD44zBX1w1hog
      DHM8ASL/fgElveLQ69TZ5/ibDPS/NTywrwYsEz/nSrPAsf1Etm+GQw==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1499677werj6452pn68enj0tuesdvs63ey7ey2a7tl5ngf52c8v4qesnvgg
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T07:35:03Z"
  mac: "ENC[AES256_GCM,data:dGlOcebAj5IG22Tnbm+4efJ5FgfIyBlT9GeCG3eruRYwwz7gCArj7OmSnLABjCmeeNR2lhSoWVtmJJipg8Fk3YNfDZZsvE5XdUpUWs2EXxZsqsfaEl0ONDdO29Egb/SfyKjZJ/G5N7cu/OSdQJFZ9+Ajs55RjBg7xUL0r2H76As=,iv:YjMl4JIxBLHnfJS6i2o8DlciZvPhahEKwTX1es8/1YE=,tag:PPb1fyPemfI6ByMyQTmqOw==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
