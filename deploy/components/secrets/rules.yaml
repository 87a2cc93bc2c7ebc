# History patches annotations, and follow creates copies. Only collection deletes.
- op: add
  path: /rules/-
  value:
    apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
# Collection marks and deletes SealedSecrets, and may have to put one back.
- op: add
  path: /rules/-
  value:
    apiGroups: [bitnami.com]
    resources: [sealedsecrets]
    verbs: [get, list, create, patch, delete]
