package vault

import (
	"regexp"
	"strings"
	"testing"
)

func TestDueValuesGetTokens(t *testing.T) {
	for name, target := range map[string]string{"a folder": ".", "a kustomization": "-k ."} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, `secretGenerator:
  - name: db # the shop's
    namespace: shop
    maxAge: 90d
    passwd: {old: 32, young: 32}
`).withStore()
			if target != "." {
				s.Write("kustomization.yaml", "generators: [mintage.yaml]\n")
			}
			mintage := func(args string) string { return s.Run("mintage", strings.Fields(args+" "+target)...) }
			s.WithStdin(`{apiVersion: v1, kind: Secret, stringData: {old: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa},
  metadata: {name: db, namespace: shop, creationTimestamp: "2020-01-01T00:00:00Z"}}`).Run("mintage", "store", "import", "-")
			mintage("mint --yes")
			config, before := s.Read("mintage.yaml"), s.fields("shop/db")

			plan := mintage("mint --due --yes")
			if !strings.Contains(plan, "shop/db old: made again (its rotate token changed)") || !strings.Contains(plan, "Plan: 1 value,") {
				t.Errorf("the plan is\n%s", plan)
			}
			edited := s.Read("mintage.yaml")
			if added, _ := strings.CutPrefix(edited, config); !regexp.MustCompile(`^    rotate:\n      old: due-\d{8}-\d{6}\n$`).MatchString(added) {
				t.Errorf("the config is\n%s", edited)
			}
			// The token is waiting, so a second run has nothing to add.
			if mintage("mint --due --yes"); s.Read("mintage.yaml") != edited || s.fields("shop/db")["old"] != before["old"] {
				t.Fatalf("the store or the token changed:\n%s", s.Read("mintage.yaml"))
			}

			if minted := mintage("mint --yes"); minted != plan {
				t.Errorf("mint did\n%s\nand the plan was\n%s", minted, plan)
			}
			if after := s.fields("shop/db"); after["old"] == before["old"] || after["young"] != before["young"] {
				t.Error("not exactly the old value was rotated")
			}
			mintage("audit --exit-code")
		})
	}
}
