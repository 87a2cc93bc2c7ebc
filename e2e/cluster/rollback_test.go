package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/testenv"
)

// render returns what `mintage render` makes of some manifests, where each of
// the named apps has a ConfigMap and a Secret of that version.
func (s *site) render(version int, apps []string, manifests ...string) string {
	s.t.Helper()
	var configMaps, secrets []string
	for _, name := range apps {
		configMaps = append(configMaps, fmt.Sprintf("{name: %s, literals: {version: v%d}}", name, version))
		secrets = append(secrets, fmt.Sprintf("{name: %s, literals: {password: %s%d}}", name, password, version))
	}
	s.Write("app/mintage.yaml", fmt.Sprintf("apiVersion: mintage.dev/v1\nkind: Mintage\nmetadata: {name: app}\nconfigMapGenerator: [%s]\nsecretGenerator: [%s]\n",
		strings.Join(configMaps, ", "), strings.Join(secrets, ", ")))
	s.Write("app/manifests.yaml", "---\n"+strings.Join(manifests, "\n---\n")+"\n")
	return s.Run("mintage", "render", "app")
}

// plainPodSpec uses an app's ConfigMap and Secret by their plain name.
func plainPodSpec(name string) string {
	return podSpec(configMap("", "").handWritten(name), secret("", "").handWritten(name))
}

func threeApps() (apps []*app, names, manifests []string) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		name := strings.ToLower(kind)
		apps, names = append(apps, &app{kind: kind, name: name}), append(names, name)
		manifests = append(manifests, workload(kind, name, plainPodSpec(name)))
	}
	return apps, names, manifests
}

func (s *site) usedBy(a *app) []string {
	s.t.Helper()
	s.must(s.observed(a.kind, a.name))
	var live templated
	s.must(s.tryGet(a.kind, a.name, &live))
	return live.uses()
}

func TestFiveGenerationsLeaveWhatARollbackNeeds(t *testing.T) {
	s := newSite(t)
	apps, names, manifests := threeApps()
	names = append(names, "nightly")
	manifests = append(manifests, `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "@yearly", suspend: true,
  jobTemplate: {spec: {template: {spec: `+strings.Replace(plainPodSpec("nightly"), "{", "{restartPolicy: Never, ", 1)+`}}}}}`)
	nightly := func() []string {
		return strings.Fields(s.kubectl("get", "cronjob/nightly", "-o", "jsonpath={..envFrom..name}"))
	}

	var used [5][]string
	var spared []string
	for version := range used {
		if version == len(used)-1 {
			testenv.NextSecond()
		}
		s.withInput(s.render(version, names, manifests...)).kubectl("apply", "--validate=false", "-f", "-")
		for _, a := range apps {
			used[version] = append(used[version], s.usedBy(a)...)
		}
		if version == 0 {
			s.kubectl("create", "job", "running", "--from=cronjob/nightly")
			s.apply(widget("unknown", "{settings: {from: "+used[0][0]+"}}"))
			spared = append(nightly(), used[0][0])
		}
	}
	spared = append(spared, nightly()...)
	for _, a := range apps {
		s.eventually(func() error {
			if revisions, err := s.revisions(a); err != nil || len(revisions) == 4 {
				return err
			}
			return fmt.Errorf("%s has not dropped its first revision", a.name)
		})
	}

	fates := s.gc("--yes", "--grace=0s")
	s.wantExactly(slices.Concat(spared, used[1], used[2], used[3], used[4])...)
	s.wantFate(fates[spared[0]], gc.Keep, "job/running")
	s.wantFate(fates[used[0][0]], gc.Keep, "widget/unknown")

	var rolledBack []string
	for _, a := range apps {
		s.kubectl("rollout", "undo", a.kind+"/"+a.name, "--to-revision=2")
		rolledBack = append(rolledBack, s.usedBy(a)...)
	}
	s.must(sameNames(rolledBack, used[1]))
	if result := s.plugin(0, "check"); result.Stdout != "" {
		t.Errorf("after the rollback:\n%s", result.Stdout)
	}

	s.gc("--yes", "--grace=0s", "--history=1")
	s.wantExactly(slices.Concat(spared, used[1], used[4])...)
}

func TestProvenanceGoesWithItsObjectAndCausesNoRollout(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--server-side=false", "--server-side=true"} {
		t.Run(mode, func(t *testing.T) {
			s := newSite(t)
			apps, names, manifests := threeApps()
			var used [3][]string
			for version := range used {
				s.withInput(s.render(version, names, manifests...)).kubectl("apply", mode, "--validate=false", "-f", "-")
				for _, a := range apps {
					used[version] = append(used[version], s.usedBy(a)...)
				}
			}
			// As the controller does, put back the history that apply has dropped.
			for i, a := range apps {
				args := []string{"annotate", a.kind + "/" + a.name}
				for _, old := range used[:2] {
					args = append(args, naming.Uses("ConfigMap", old[2*i]).Key+"=", naming.Uses("Secret", old[2*i+1]).Key+"=")
				}
				s.kubectl(args...)
				s.must(s.observed(a.kind, a.name))
			}
			const kinds = "deployments,statefulsets,daemonsets,replicasets,controllerrevisions"
			rollouts := func() string {
				return s.kubectl("get", kinds, "-o", `jsonpath={range .items[*]}{.metadata.name} {.revision} {.metadata.annotations.deployment\.kubernetes\.io/revision} {.spec.template}{"\n"}{end}`)
			}
			recorded := func() (targets []string) {
				for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ControllerRevision"} {
					var list struct{ Items []templated }
					s.must(s.tryGet(kind, "", &list))
					for _, object := range list.Items {
						for key, value := range object.Metadata.Annotations {
							if _, name, ok := naming.ParseUses(naming.Mark{Key: key, Value: value}); ok {
								targets = append(targets, name)
							}
						}
					}
				}
				return targets
			}
			before := rollouts()
			s.must(sameNames(recorded(), slices.Concat(used[:]...)))

			s.collect("--history=1")
			s.wantExactly(slices.Concat(used[1], used[2])...)
			for _, a := range apps {
				s.must(s.observed(a.kind, a.name))
			}
			s.must(sameNames(recorded(), slices.Concat(used[1], used[2])))
			if after := rollouts(); after != before {
				t.Errorf("gc caused a rollout; before:\n%s\nafter:\n%s", before, after)
			}

			// A rollback copies a ReplicaSet's annotations to its Deployment.
			s.kubectl("rollout", "undo", "deployment/deployment")
			s.must(s.observed("Deployment", "deployment"))
			s.must(sameNames(recorded(), slices.Concat(used[1], used[2])))
		})
	}
}

func TestNextPassRemovesProvenanceThatWasLeft(t *testing.T) {
	s := newSite(t)
	gone, awaited := configMap("left", "gone"), configMap("left", "awaited")
	goneKey, awaitedKey := naming.Uses("ConfigMap", gone.Meta.Name).Key, naming.Uses("ConfigMap", awaited.Meta.Name).Key
	s.apply(workload("Deployment", "web", podSpec(awaited)))
	s.kubectl("annotate", "deployment/web", goneKey+"=", awaitedKey+"=")

	s.collect()
	annotations := s.get("Deployment", "web").Meta.Annotations
	if _, ok := annotations[goneKey]; ok {
		t.Error("the annotation of an object that is gone stays")
	}
	if _, ok := annotations[awaitedKey]; !ok {
		t.Error("the annotation of an object that is yet to be applied went")
	}
}
