package refs

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	podSpec  = `{containers: [{name: c, envFrom: [{secretRef: {name: a}}]}]}`
	template = `{template: {spec: ` + podSpec + `}}`
)

// The expectations are written from each project's API, not from the table.
func TestWhatAFieldMeans(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		// Keys and optional.
		{"apps/Deployment", `spec: {template: {spec: {containers: [{env: [{valueFrom: {secretKeyRef: {name: a, key: k}}}, {valueFrom: {configMapKeyRef: {name: b, key: k, optional: true}}}]}]}}}`, "Secret a key=k; ConfigMap b key=k optional"},
		{"PodTemplate", `template: {spec: {volumes: [{secret: {secretName: a, items: [{key: k}, {key: l}], optional: false}}, {projected: {sources: [{secret: {name: b}}, {configMap: {name: c}}]}}]}}`, "Secret a key=k key=l; Secret b; ConfigMap c"},
		{"apps/DaemonSet", `spec: {template: {spec: {imagePullSecrets: [{name: a}], volumes: [{csi: {nodePublishSecretRef: {name: b}}}]}}}`, "Secret a optional; Secret b"},
		{"helm.toolkit.fluxcd.io/HelmRelease", `spec: {valuesFrom: [{kind: ConfigMap, name: a}, {kind: Secret, name: b, valuesKey: k, optional: true}, {name: c}]}`, "ConfigMap a key=values.yaml; Secret b key=k optional"},
		{"gateway.networking.k8s.io/BackendTLSPolicy", `spec: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: a}, {group: example.com, kind: ConfigMap, name: b}]}}`, "ConfigMap a key=ca.crt"},
		{"kafka.strimzi.io/Kafka", `spec: {kafka: {listeners: [{configuration: {brokerCertChainAndKey: {secretName: a, key: k, certificate: c}}}]}}`, "Secret a key=k key=c"},

		// Fields that only look alike.
		{"apps/Deployment", `spec: {template: {spec: {serviceAccountName: a, containers: [{name: a, env: [{name: secret, value: a}], volumeMounts: [{name: a}]}], volumes: [{name: a, secret: {name: a}, configMap: {secretName: a}, cephfs: {secretFile: a}}]}}}`, ""},
		{"apps/Deployment", `spec: {template: {spec: {volumes: [{secret: {secretName: null}}, {secret: {secretName: [a]}}, {configMap: a}], containers: {envFrom: []}}}}`, ""},
		{"kustomize.config.k8s.io/Kustomization", `spec: {decryption: {secretRef: {name: a}}}`, ""},
		{"keda.sh/TriggerAuthentication", `spec: {azureKeyVault: {secrets: [{name: a}]}, awsSecretManager: {secrets: [{name: a}]}}`, ""},
		{"kubevirt.io/VirtualMachine", `spec: {template: {spec: {imagePullSecrets: [{name: a}], volumes: [{secret: {secretName: b}}, {cloudInitConfigDrive: {networkDataSecretRef: {name: c}}}]}}}`, "Secret b; Secret c"},
		{"tekton.dev/Task", `spec: {volumes: [{secret: {secretName: $(params.x)}}, {secret: {secretName: "{{x}}"}}]}`, ""},
		{"ValidatingWebhookConfiguration", `metadata: {annotations: {cert-manager.io/inject-ca-from: ns/a}}`, ""},

		// Namespaces.
		{"ServiceAccount", `secrets: [{name: a, namespace: ns, kind: ConfigMap}]`, "Secret a optional"},
		{"Node", `spec: {configSource: {configMap: {name: a, namespace: ns, kubeletConfigKey: k}}}`, "ConfigMap ns/a key=k"},
		{"PersistentVolume", `spec: {azureFile: {secretName: a}, csi: {nodeStageSecretRef: {name: b, namespace: ns}}}`, "Secret */a trap; Secret ns/b trap"},
		{"storage.k8s.io/StorageClass", `parameters: {csi.storage.k8s.io/provisioner-secret-name: a, csi.storage.k8s.io/provisioner-secret-namespace: "${pvc.namespace}", csi.storage.k8s.io/node-stage-secret-name: "${pvc.name}", adminSecretName: b, adminSecretNamespace: ns}`, "Secret **/a trap; Secret ns/b trap"},
		{"networking.k8s.io/Ingress", `metadata: {annotations: {nginx.ingress.kubernetes.io/auth-secret: a, nginx.ingress.kubernetes.io/custom-headers: ns/b}}`, "Secret a; ConfigMap ns/b"},
		{"networking.k8s.io/IngressClass", `spec: {parameters: {kind: ConfigMap, name: a, namespace: ns, scope: Namespace}}`, "ConfigMap ns/a"},
		{"networking.k8s.io/IngressClass", `spec: {parameters: {kind: ConfigMap, name: a}}`, ""},
		{"networking.k8s.io/IngressClass", `spec: {parameters: {apiGroup: example.com, kind: ConfigMap, name: a, namespace: ns, scope: Namespace}}`, ""},
		{"cert-manager.io/Issuer", `spec: {ca: {secretName: a}}`, "Secret a"},
		{"cert-manager.io/ClusterIssuer", `spec: {ca: {secretName: a}}`, "Secret */a"},
		{"external-secrets.io/SecretStore", `spec: {provider: {vault: {caProvider: {type: ConfigMap, name: a, namespace: ns, key: k}}}}`, "ConfigMap a key=k"},
		{"external-secrets.io/ClusterSecretStore", `spec: {provider: {vault: {auth: {tokenSecretRef: {name: a, namespace: ns}, appRole: {secretRef: {name: b}}}}}}`, "Secret ns/a; Secret **/b"},
		{"argoproj.io/AnalysisTemplate", `spec: {metrics: [{provider: {datadog: {secretRef: {name: a}}}}, {provider: {datadog: {secretRef: {name: b, namespaced: true}}}}]}`, "Secret */a; Secret b"},
		{"argoproj.io/ClusterAnalysisTemplate", `spec: {args: [{valueFrom: {secretKeyRef: {name: a}}}]}`, "Secret **/a"},
		{"keda.sh/ClusterTriggerAuthentication", `spec: {secretTargetRef: [{name: a}]}`, "Secret */a"},
		{"pkg.crossplane.io/DeploymentRuntimeConfig", `spec: {deploymentTemplate: {spec: ` + template + `}}`, "Secret */a"},
		{"helm.m.crossplane.io/Release", `spec: {forProvider: {valuesFrom: [{secretKeyRef: {name: a}}]}}`, "Secret a"},

		// Values that are more than a name.
		{"apps/Deployment", `metadata: {annotations: {secret.reloader.stakater.com/reload: "a, b,"}}`, "Secret a optional; Secret b optional"},
		{"Service", `metadata: {annotations: {config.kubernetes.io/depends-on: "apps/namespaces/ns/Deployment/a,/namespaces/ns/Secret/b,/Namespace/c,x.io/namespaces/ns/Secret/d"}}`, "Secret ns/b"},
		{"traefik.containo.us/Middleware", `spec: {plugin: {x: {users: ["urn:k8s:secret:a:k", b]}}}`, "Secret a key=k"},
		{"networking.istio.io/Gateway", `spec: {servers: [{tls: {caCertCredentialName: "configmap://ns/a"}}]}`, "ConfigMap ns/a"},

		// Outputs.
		{"cert-manager.io/Certificate", `spec: {secretName: a, keystores: {jks: {passwordSecretRef: {name: b, key: k}}}}`, "Secret a output; Secret b key=k"},
		{"cert-manager.io/Issuer", `spec: {acme: {privateKeySecretRef: {name: a}}}`, "Secret a output"},
		{"cert-manager.io/Issuer", `spec: {acme: {privateKeySecretRef: {name: a}, disableAccountKeyGeneration: true}}`, "Secret a"},
		{"external-secrets.io/ExternalSecret", `spec: {target: {name: a}}`, "Secret a output"},
		{"rds.example.com/Instance", `spec: {writeConnectionSecretToRef: {name: a, namespace: ns}}`, "Secret ns/a output"},
		{"networking.k8s.io/Ingress", `spec: {tls: [{secretName: a}]}`, "Secret a"},
		{"networking.k8s.io/Ingress", "metadata: {annotations: {cert-manager.io/cluster-issuer: i}}\nspec: {tls: [{secretName: a}]}", "Secret a output"},
		{"gateway.networking.k8s.io/Gateway", "metadata: {annotations: {cert-manager.io/issuer: i}}\nspec: {listeners: [{tls: {certificateRefs: [{name: a}]}}]}", "Secret a output"},

		// History.
		{"apps/ReplicaSet", "spec: " + template, "Secret a"},
		{"apps/ReplicaSet", "metadata: {ownerReferences: [{kind: Deployment}]}\nspec: " + template, "Secret a read-only"},
		{"apps/ControllerRevision", "data: {spec: " + template + "}", "Secret a read-only"},

		// Traps, only where they bite.
		{"Pod", "spec: " + podSpec, "Secret a trap"},
		{"batch/Job", "spec: " + template, "Secret a trap"},
		{"batch/Job", "metadata: {annotations: {mintage.dev/hash-name: 'true'}}\nspec: " + template, "Secret a"},
		{"batch/Job", "metadata: {annotations: {helm.sh/hook: pre-install}}\nspec: " + template, "Secret a"},
		{"batch/Job", "metadata: {generateName: j-}\nspec: " + template, "Secret a"},
		{"batch/CronJob", "spec: {jobTemplate: {spec: " + template + "}}", "Secret a"},
		{"serving.knative.dev/Service", "spec: " + template, "Secret a"},
		{"serving.knative.dev/Service", "spec: {template: {metadata: {name: v1}, spec: " + podSpec + "}}", "Secret a trap"},
		{"monitoring.coreos.com/Prometheus", `spec: {secrets: [a], configMaps: [b], volumes: [{secret: {secretName: c}}]}`, "Secret a trap; ConfigMap b trap; Secret c"},
		{"monitoring.coreos.com/Alertmanager", "metadata: {name: main}", "Secret alertmanager-main optional read-only trap"},
		{"monitoring.coreos.com/Alertmanager", "spec: {configSecret: a}", "Secret a"},
		{"argoproj.io/CronWorkflow", `spec: {workflowSpec: {templates: [{script: {envFrom: [{secretRef: {name: a}}]}}]}}`, "Secret a; ConfigMap artifact-repositories optional read-only trap"},
		{"networking.istio.io/Gateway", `spec: {servers: [{tls: {mode: SIMPLE, credentialName: a}}, {tls: {mode: MUTUAL, credentialNames: [b]}}, {tls: {mode: MUTUAL, credentialName: c, caCertCredentialName: d}}]}`, "Secret */a; Secret */b trap; Secret */c; Secret */d"},
		{"gateway.networking.k8s.io/Gateway", `spec: {listeners: [{tls: {certificateRefs: [{name: a}, {name: b, namespace: default}, {name: c, namespace: ns}, {kind: Vault, name: d}]}}]}`, "Secret a; Secret default/b; Secret ns/c trap"},

		// resourceNames.
		{"rbac.authorization.k8s.io/Role", `rules: [{apiGroups: [""], resources: [pods], resourceNames: [a]}, {apiGroups: [example.com], resources: [secrets], resourceNames: [b]}]`, ""},
		{"rbac.authorization.k8s.io/Role", `rules: [{apiGroups: [""], resources: [secrets], resourceNames: [a]}, {apiGroups: ["*"], resources: ["*"], resourceNames: [b]}]`, "Secret a optional; ConfigMap b optional; Secret b optional"},
		{"rbac.authorization.k8s.io/ClusterRole", `rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [a]}]`, "ConfigMap */a optional"},

		// Rows that apply at any depth.
		{"monitoring.coreos.com/ScrapeConfig", `spec: {dockerSDConfigs: [{oauth2: {clientId: {configMap: {name: a, key: k}}, tlsConfig: {ca: {secret: {name: b}}}, proxyConnectHeader: {name: [{name: c}]}}}]}`, "ConfigMap a key=k; Secret b; Secret c"},
		{"monitoring.coreos.com/Prometheus", `spec: {remoteWrite: [{bearerTokenSecret: {name: a, key: k}}], externalLabels: {token: {name: a}}, alerting: {alertmanagers: [{name: a}]}}`, ""},
		{"external-secrets.io/ClusterSecretStore", `spec: {provider: {gcpsm: {auth: {workloadIdentityFederation: {credConfig: {name: a, namespace: ns}, serviceAccountRef: {name: b}}}}}}`, "ConfigMap ns/a"},
		{"external-secrets.io/ClusterExternalSecret", `spec: {externalSecretName: a, externalSecretSpec: {target: {name: b}}}`, "Secret **/b output"},
		{"argoproj.io/ClusterWorkflowTemplate", `spec: {templates: [{dag: {tasks: [{inline: {initContainers: [{envFrom: [{secretRef: {name: a}}]}]}}]}}]}`, "Secret **/a"},
		{"argoproj.io/ClusterWorkflowTemplate", `spec: {synchronization: {semaphores: [{namespace: ns, configMapKeyRef: {name: a}}]}, templates: [{plugin: {x: {passwordSecret: {name: b}}}}]}`, "ConfigMap ns/a"},
		{"kafka.strimzi.io/KafkaConnector", `spec: {config: {url: "x://${secrets:ns/a:user}:${configmaps:b:*}@${env:c}", other: "secrets:d:k}"}, listOffsets: {toConfigMap: {name: e}}}`, "Secret ns/a; ConfigMap b; ConfigMap e output"},
		{"storage.k8s.io/VolumeAttachment", `spec: {source: {inlineVolumeSpec: {csi: {nodeStageSecretRef: {name: a, namespace: ns}}}}}`, "Secret ns/a trap"},

		// Pod specs known by shape.
		{"example.com/Widget", "spec: {a: [{b: " + podSpec + "}]}", "Secret a"},
		{"example.com/WidgetList", "spec: {initContainers: [], volumes: [{configMap: {name: a}}]}", "ConfigMap a"},
		{"kafka.strimzi.io/Kafka", "spec: {extra: " + podSpec + "}", "Secret a"},
		{"example.com/Object", "spec: {manifest: {kind: Deployment, metadata: {namespace: ns}, spec: " + template + "}}", "Secret ns/a"},
		{"example.com/Widget", "status: " + template, ""},
		{"example.com/Widget", "spec: {containers: [one], imagePullSecrets: [{name: a}]}", ""},
		{"apiextensions.k8s.io/CustomResourceDefinition", "spec: {default: " + podSpec + "}", ""},
		{"ConfigMap", "data: " + podSpec, ""},
	} {
		if got := summary(builtinOnly.Find(resource(t, c.kind, c.body)).Refs); got != c.want {
			t.Errorf("%s %s\n got %q\nwant %q", c.kind, c.body, got, c.want)
		}
	}
}

func TestSuspects(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"example.com/Widget", `spec: {existingSecret: a, configMapRefs: [{name: b, key: k, namespace: ns}], other: c, secretText: "not a name"}`, "Secret a; ConfigMap ns/b"},
		{"example.com/Widget", `spec: {secrets: {fromConfigMap: a}, source: {kind: Secret, name: b}, owner: {apiVersion: x.io/v1, kind: Secret, name: c}}`, "ConfigMap a; Secret b"},
		{"example.com/Widget", `metadata: {name: a, labels: {secret: a}, ownerReferences: [{kind: Secret, name: a}], annotations: {x.io/tls-secret: ns/b, mintage.dev/follow: secret/a}}`, "Secret ns/b"},
		{"example.com/Widget", "spec: " + template + "\nstatus: {secret: a}", ""},
		{"example.com/Widget", `spec: {writeConnectionSecretToRef: {name: a, namespace: ns}}`, ""},
		{"cert-manager.io/Certificate", `spec: {secretName: a, secretTemplate: {x: a}}`, ""},
		{"apps/Deployment", `spec: {secret: a}`, ""},
		{"Secret", "metadata: {name: a}\nstringData: {secret: a}", ""},
		{"kpt.dev/Kptfile", `pipeline: {mutators: [{configMap: {name: a}}]}`, ""},

		// Kinds that the table knows.
		{"helm.toolkit.fluxcd.io/HelmRelease", `spec: {secret: a, values: {auth: {existingSecret: b}}}`, "Secret a; Secret b"},
		{"helm.toolkit.fluxcd.io/HelmRelease", `spec: {values: {extraEnvVarsCM: a, awsACM: b}}`, "ConfigMap a"},
		{"monitoring.coreos.com/Prometheus", `spec: {remoteWrite: [{bearerTokenSecret: {name: a, key: k}}]}`, "Secret a"},
		{"traefik.io/Middleware", `spec: {plugin: {x: {secretName: a}}}`, "Secret a"},
		{"external-secrets.io/ClusterExternalSecret", `spec: {externalSecretName: a, externalSecretSpec: {secretStoreRef: {name: a}, data: [{secretKey: a, remoteRef: {key: a, property: a}}]}}`, ""},
		{"kafka.strimzi.io/KafkaConnect", `spec: {authentication: {passwordSecret: {secretName: a, password: a}}}`, ""},
		{"keda.sh/TriggerAuthentication", `spec: {secretTargetRef: [{name: a, parameter: a}], awsSecretManager: {region: a, secrets: [{name: a}]}}`, ""},

		// Built-in kinds.
		{"apps/Deployment", `spec: {template: {metadata: {annotations: {x.io/tls-secret: a, x.io/secret-type: b, external-secrets.io/owner: c}}}}`, "Secret a"},
		{"Service", `metadata: {annotations: {configmap.x.io/watch: a, service.beta.openshift.io/serving-cert-secret-name: b}}`, "ConfigMap a"},
		{"Pod", `spec: {volumes: [{csi: {volumeAttributes: {secretName: a, secretProviderClass: b}}}]}`, "Secret a"},

		// What stands beside the name.
		{"example.com/Widget", `spec: {a: {type: configMap, name: a}, b: {sourceKind: secret, sourceName: b, userName: c}, c: {type: pvc, name: d}}`, "ConfigMap a; Secret b"},
		{"example.com/Widget", `spec: {secretRef: {kind: Vault, name: a}, existingSecretKey: b, secretKeys: {admin: c}, credentialsRef: {name: d}}`, "Secret d"},
		{"networking.istio.io/Gateway", `spec: {servers: [{tls: {caCertCredentialName: a}}]}`, "ConfigMap a"},
	} {
		doc := resource(t, c.kind, c.body)
		suspects := builtinOnly.Find(doc).Suspects
		if got := summary(suspects); got != c.want {
			t.Errorf("%s %s\n got %q\nwant %q", c.kind, c.body, got, c.want)
		}

		// The row that a warning suggests makes each a reference.
		var rows []Row
		for _, l := range suspects {
			rows = append(rows, Row{kindOf(doc).group, kindOf(doc).kind, l.RowPath(), l.Kind})
		}
		table, err := NewTable(rows)
		if err != nil {
			t.Fatal(err)
		}
		if found := table.Find(doc); len(found.Suspects) > 0 || !strings.Contains(summary(found.Refs), c.want) {
			t.Errorf("%s %s with %v: found %q", c.kind, c.body, rows, summary(found.Refs))
		}
	}
}

func TestSuspectsThatNoOneRowDescribes(t *testing.T) {
	for _, c := range []struct {
		kind, body, want string
		noRow            bool
	}{
		{"example.com/Widget", `spec: {password: {name: a, key: k}, header: {name: b, key: k, value: v}}`, "Secret a; ConfigMap a", false},
		{"argoproj.io/Application", `spec: {source: {helm: {values: "base: &b {existingSecret: a}\nloop: &l [*l]\nother: {<<: *b}"}}}`, "Secret a", true},
		{"argoproj.io/Application", `spec: {source: {helm: {values: "secret: [a"}}}`, "", true},
		{"apps/Deployment", `metadata: {annotations: {kustomize.config.k8s.io/id: "kind: ConfigMap\nname: a\n"}}`, "", true},
		{"helm.toolkit.fluxcd.io/HelmRelease", `spec: {values: {extraEnv: "- name: A\n  valueFrom:\n    secretKeyRef: {name: a, key: k}\n", notes: "user: b\nsee: c"}}`, "Secret a", true},
		{"helm.toolkit.fluxcd.io/HelmRelease", `spec: {postRenderers: [{kustomize: {patches: [{patch: "- op: add\n  value: {configMapRef: {name: a}}"}]}}]}`, "ConfigMap a", true},
		{"argoproj.io/Application", `spec: {source: {helm: {parameters: [{name: auth.existingSecret, value: a}, {name: auth.secretKey, value: b}, {name: user, value: c}]}}}`, "Secret a", true},
		{"apps/Deployment", `metadata: {annotations: {x.io/secrets: "a, ns/b", x.io/volumes: '{"v": {"configMap": {"name": "c"}}}'}}`, "Secret a; Secret b; ConfigMap c", true},
	} {
		suspects := builtinOnly.Find(resource(t, c.kind, c.body)).Suspects
		if got := summary(suspects); got != c.want || slices.ContainsFunc(suspects, func(r Ref) bool { return r.NoRow != c.noRow }) {
			t.Errorf("%s %s\n got %q\nwant %q, with NoRow %v", c.kind, c.body, got, c.want, c.noRow)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	const p = `"--from=$(mintage:secret/a)"`
	for _, c := range []struct{ kind, body, want string }{
		{"apps/Deployment", `spec: {template: {spec: {containers: [{args: [x, ` + p + `, $(HOME)]}]}}}`, "spec.template.spec.containers[0].args[1]"},
		{"ConfigMap", "metadata: {annotations: {x.io/a: " + p + ", mintage.dev/spots: " + p + "}}\ndata: {a: " + p + "}", `metadata.annotations["x.io/a"]`},
		{"Secret", "stringData: {a: " + p + "}", ""},
		{"example.com/Secret", "data: {a: " + p + "}", "data.a"},
		{"mintage.dev/Mintage", "literals: [" + p + "]", ""},
		{"apps/ControllerRevision", `data: {spec: {template: {spec: {containers: [{args: [` + p + `]}]}}}}`, ""},
	} {
		var paths []string
		for _, ref := range builtinOnly.Find(resource(t, c.kind, c.body)).Placeholders {
			paths = append(paths, ref.Path())
		}
		if got := strings.Join(paths, " "); got != c.want {
			t.Errorf("%s %s: found %q", c.kind, c.body, got)
		}
	}
}

func TestPlacesOfAReference(t *testing.T) {
	found := builtinOnly.Find(resource(t, "apps/Deployment", `
metadata: {annotations: {secret.reloader.stakater.com/reload: a}}
spec: {template: {spec: {volumes: [{}, {secret: {secretName: a, items: [{key: k}]}}]}}}`))
	annotation, volume := found.Refs[0], found.Refs[1]
	podTemplate, _ := volume.Template()
	got := []string{annotation.Pointer(), volume.Path(), volume.RowPath(), volume.Pointer(), volume.Keys[0].Path, podTemplate.Path(), found.Templates[0].Pointer()}
	want := []string{
		"/metadata/annotations/secret.reloader.stakater.com~1reload",
		"spec.template.spec.volumes[1].secret.secretName",
		"spec.template.spec.volumes[].secret.secretName",
		"/spec/template/spec/volumes/1/secret/secretName",
		"spec.template.spec.volumes[1].secret.items[0].key",
		"spec.template",
		"/spec/template",
	}
	if _, inTemplate := annotation.Template(); inTemplate || !slices.Equal(got, want) {
		t.Errorf("got %q; the annotation is in a template: %v", got, inTemplate)
	}
}

func TestSettle(t *testing.T) {
	const (
		binding = "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding"
		policy  = "admissionregistration.k8s.io/ValidatingAdmissionPolicy"
		gateway = "gateway.networking.k8s.io/Gateway"
		grant   = "gateway.networking.k8s.io/ReferenceGrant"
		route   = "route.openshift.io/Route"
		role    = "rbac.authorization.k8s.io/Role"
	)
	bodies := map[string]string{
		binding: `spec: {policyName: p, paramRef: {name: a, parameterNotFoundAction: Deny}}`,
		gateway: `spec: {listeners: [{tls: {certificateRefs: [{name: a, namespace: ns}]}}]}`,
		route:   `spec: {tls: {externalCertificate: {name: a}}}`,
	}
	for _, c := range []struct{ kind, otherKind, other, want, suspects string }{
		{binding, policy, "metadata: {name: p}\nspec: {paramKind: {apiVersion: v1, kind: Secret}}", "Secret **/a", ""},
		{binding, policy, "metadata: {name: p}\nspec: {paramKind: {apiVersion: x.io/v1, kind: Limit}}", "", ""},
		{binding, policy, "metadata: {name: q}\nspec: {paramKind: {apiVersion: v1, kind: Secret}}", "ConfigMap **/a optional trap", "Secret a"},
		{gateway, grant, "metadata: {namespace: ns}\nspec: {to: [{kind: Secret, name: a}]}", "Secret ns/a", ""},
		{gateway, grant, "metadata: {namespace: ns}\nspec: {to: [{kind: Secret}]}", "Secret ns/a", ""},
		{gateway, grant, "metadata: {namespace: other}\nspec: {to: [{kind: Secret}]}", "Secret ns/a trap", ""},
		{route, role, `rules: [{apiGroups: [""], resources: [secrets], resourceNames: [a-2222222222]}]`, "Secret a", ""},
		{route, role, `rules: [{apiGroups: [""], resources: [secrets], resourceNames: [b]}]`, "Secret a trap", ""},
	} {
		all := []Found{builtinOnly.Find(resource(t, c.kind, bodies[c.kind])), {}, builtinOnly.Find(resource(t, c.otherKind, c.other))}
		Settle(all)
		if summary(all[0].Refs) != c.want || summary(all[0].Suspects) != c.suspects {
			t.Errorf("%s beside %s: found %q and the suspects %q", c.kind, c.other, summary(all[0].Refs), summary(all[0].Suspects))
		}
	}
}

func TestFindFromSeveralGoroutines(t *testing.T) {
	table, doc := &Table{}, resource(t, "example.com/Widget", "spec: "+template)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := summary(table.Find(doc).Refs); got != "Secret a" {
				t.Errorf("found %q", got)
			}
		})
	}
	group.Wait()
}

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: web:1
        ports: [{containerPort: 80}]
        env:
        - {name: MODE, value: live}
        - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
        volumeMounts: [{name: config, mountPath: /etc/web}]
      volumes:
      - {name: config, configMap: {name: web}}
`

func BenchmarkFind(b *testing.B) {
	doc := parse(b, deployment)
	for b.Loop() {
		builtinOnly.Find(doc)
	}
}

// BenchmarkFirstFind is what a run pays once, to read the table.
func BenchmarkFirstFind(b *testing.B) {
	doc := parse(b, deployment)
	for b.Loop() {
		readLines()
		new(Table).Find(doc)
	}
}

// BenchmarkParse is the yardstick for BenchmarkFind.
func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		parse(b, deployment)
	}
}
