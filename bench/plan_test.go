package bench

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkPlanAndAudit(b *testing.B) {
	n := scaled(1000)
	store := warmStore(b, n)
	store.Write("package/apps.yaml", repeat(n, func(i int) string {
		return "---\n" + strings.NewReplacer("configMapRef", "secretRef", "config-", "secret-").Replace(deployment(i, i))
	}))
	store.Run("git", "init", "-q")
	store.Run("git", "add", "package")
	store.Run("git", "commit", "-qm", "First")

	compare := func(target float64, want string, args ...string) {
		ours, peer := alternate(7, func() cost {
			c, output := measure(b, store.Command("mintage", append(args, "package")...))
			if !strings.HasSuffix(output, want+"\n") {
				b.Fatalf("%v doesn't end in %q", args, want)
			}
			return c
		}, func() cost {
			c, _ := measure(b, store.render())
			return c
		})
		row{fmt.Sprintf("%s, %d Secrets and Deployments", strings.Join(args, " "), n), "a render", ours.wall, peer.wall}.atMost(target)
	}
	compare(1.5, fmt.Sprintf("%d values, 0 due.", n), "audit")

	store.Write("package/mintage.yaml", passwordsConfig(n)+"  literals: [USER=app]\n")
	compare(3, "Plan: 0 values, 1 object, 1 restart.", "plan", "--base", "HEAD")

	// A return to an earlier token is in every plan, and the renders don't undo it.
	store.Write("package/mintage.yaml", passwordsConfig(n)+"  rotate: {PASSWORD: two}\n")
	store.Run("mintage", "mint", "--yes", "package")
	store.Write("package/mintage.yaml", passwordsConfig(n))
	compare(1.5, "Plan: 1 value, 1 object, 1 restart.", "plan")
}
