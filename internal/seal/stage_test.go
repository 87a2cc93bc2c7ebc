package seal_test

import (
	"cmp"
	"reflect"
	"testing"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal"
	"mintage.dev/mintage/internal/stagetest"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// oneRecord is an encrypted store with room for one sealed Secret.
type oneRecord struct {
	sealed  store.Sealed
	keyless bool
}

func (*oneRecord) Encrypted() bool         { return true }
func (s *oneRecord) CanRead() bool         { return !s.keyless }
func (*oneRecord) Version(store.ID) string { return "" }

func (*oneRecord) IsSuperseded(store.ID, []store.ID) bool { return false }

func (*oneRecord) Encrypter() keys.Encrypter { return keys.Encrypter{Sys: system.Real()} }

func (s *oneRecord) Sealed(_, _ string) (store.Sealed, bool, error) {
	return s.sealed, s.sealed.Public != nil, nil
}

func (s *oneRecord) Expose(store.ID) error { return nil }

func (s *oneRecord) PutSealed(_, _ string, sealed store.Sealed) error {
	s.sealed = sealed
	return nil
}

func TestCiphertextLastsWhileTheValuesDo(t *testing.T) {
	config := func(generator string) string {
		return stagetest.Config + "seal: {recipients: [age1qvaer04pylcnhc5wvutauap6l8hzdvkl3tgfgqjamw9775q2cclstu3khm]}\nsecretGenerator: [{name: db, " + generator + "}]"
	}
	run := func(t *testing.T, s seal.Store, generator string, frozen bool, log *report.Log) *yaml.Node {
		in := stagetest.Load(t, host.PrintStream, config(generator))
		objects := stagetest.Objects(in, log)
		seal.Sealer{Sys: stagetest.Job(t, host.PrintStream, "").Sys, Store: s, Secrets: seal.SecretsOf(in.Generators, nil), Frozen: frozen}.Seal(objects, log)
		return objects[0].Document()
	}
	const first = "literals: [A=1]"
	for _, c := range []struct {
		name, second         string
		frozen               bool
		wantSame, wantReused bool
		wantProblem          string
	}{
		{name: "unchanged", wantSame: true, wantReused: true},
		{name: "unchanged and frozen", frozen: true, wantSame: true, wantReused: true},
		{name: "another value", second: "literals: [A=2]"},
		{name: "another value, frozen", second: "literals: [A=2]", frozen: true, wantProblem: "frozen"},
		{name: "a label that sops would decrypt", second: first + ", options: {labels: {data: x}}", wantReused: true, wantProblem: "sops can't open"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log report.Log
			s, second := &oneRecord{}, cmp.Or(c.second, first)
			before := run(t, s, first, false, &log)

			keyless := &oneRecord{sealed: s.sealed, keyless: true}
			if reused := seal.SecretsOf(stagetest.Load(t, host.PrintStream, config(second)).Generators, nil).Reuse(keyless); (len(reused) > 0) != c.wantReused {
				t.Errorf("a run without an identity reuses %d ciphertexts", len(reused))
			}
			if same := reflect.DeepEqual(before, run(t, s, second, c.frozen, &log)); same != c.wantSame {
				t.Errorf("the same document: %v", same)
			}
			stagetest.Expect(t, &log, c.wantProblem)
		})
	}
}
