apiVersion: v1
kind: ServiceAccount
metadata:
  name: mintage-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mintage-controller
rules:
  # History patches annotations, follow creates copies, and distribution creates,
  # updates and deletes them.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  # Distribution reads their labels.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # History patches annotations, and follow patches references. Each --kind needs
  # these four verbs too.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [get, list, watch, patch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get, list, watch, patch]
  # Collection removes provenance from the revisions of StatefulSets and DaemonSets.
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, patch]
  # A Pod that asks to follow gets an Event. Only the metadata of Pods is read.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # An Event is looked up first, so that it is raised only once.
  - apiGroups: [""]
    resources: [events]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: mintage-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: mintage-controller
subjects:
  - kind: ServiceAccount
    name: mintage-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: mintage-controller-lease
rules:
  # RBAC can't limit create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [mintage-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: mintage-controller-lease
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: mintage-controller-lease
subjects:
  - kind: ServiceAccount
    name: mintage-controller
