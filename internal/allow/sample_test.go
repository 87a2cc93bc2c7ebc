package allow_test

import (
	"os"
	"slices"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// The sample is what "mintage allow" wrote for testdata/kinds/shop while that lay in
// /srv/shop. Never write it again: a need that is worded otherwise loses its approvals.
func TestStoredApprovalsOfEveryKindStillCount(t *testing.T) {
	home := t.TempDir()
	if err := os.CopyFS(home, os.DirFS("testdata/kinds")); err != nil {
		t.Fatal(err)
	}
	list, err := allow.Open(system.System{Environ: []string{"XDG_CONFIG_HOME=" + home}}, "/srv/shop")
	if err != nil {
		t.Fatal(err)
	}
	var kinds []allow.Kind
	for _, need := range needsOf(t, "testdata/kinds/shop") {
		if kinds = append(kinds, need.Kind); !list.Allows("/srv/shop", need) || list.Allows("/srv/blog", need) {
			t.Errorf("the approval of %s %q doesn't count for /srv/shop alone", need.Kind, need.Text)
		}
	}
	if want := []allow.Kind{"vault", "vault", "plugin", "sops", "exec+env", "script+env"}; !slices.Equal(kinds, want) {
		t.Errorf("the needs are %q, want %q", kinds, want)
	}
}

func needsOf(t *testing.T, folder string) []allow.Need {
	t.Helper()
	doc, err := yaml.ReadFile(folder + "/mintage.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var log report.Log
	config := spec.Decode(doc.YNode(), report.Place{}, &log)
	if log.Failed() {
		t.Fatal(log.Problems())
	}
	g, files := generators.Generator{Generator: config.Generators[0]}, generators.OpenFiles(folder, "")
	defer func() { _ = files.Close() }()

	needs := append([]allow.Need{store.Need(config.Settings.Store), generators.VaultNeed(g.Vault[0])}, keys.Needs(config.Settings.Seal.Recipients)...)
	for _, request := range generators.KeyServices(g, files) {
		needs = append(needs, request.Need)
	}
	for _, entry := range g.Bash {
		command, err := generators.CommandOf(system.System{}, g, entry, files)
		if err != nil {
			t.Fatal(err)
		}
		needs = append(needs, command.Need())
	}
	return needs
}
