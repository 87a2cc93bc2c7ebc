package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func BenchmarkVault(b *testing.B) {
	n := scaled(1000)
	store, readAll := warmVault(b, n)
	ours, peer := alternate(11, store.reader(n, store.render), func() cost { return timed(func() { readAll() }) })
	row{fmt.Sprintf("%d Secrets from Vault", n), fmt.Sprintf("%d reads in a row", n), ours.wall, peer.wall}.atMost(1)

	store.Write("input.yaml", resourceList(passwordsConfig(1), nil))
	input := store.Path("input.yaml")
	fromStoreOf := func(n int) func() cost {
		store, _ := warmVault(b, n)
		return store.reader(1, func() *exec.Cmd { return reading(b, input, store.Command("mintage")) })
	}
	n = scaled(10_000)
	ours, peer = alternate(101, fromStoreOf(n), fromStoreOf(10))
	row{fmt.Sprintf("one Secret from a Vault store of %d", n), "itself with a store of 10", ours.wall, peer.wall}.atMost(1.25)
}

// warmVault returns a filled store, and a function that reads its passwords one
// after another, over one connection.
func warmVault(b *testing.B, n int) (*filledStore, func() []string) {
	b.Helper()
	w := testenv.NewWorkspace(b)
	server := w.UseVault()
	path := server.NewPath()
	store := &filledStore{Workspace: w.WithEnv("MINTAGE_STORE=vault://" + path), b: b}
	store.Write("package/mintage.yaml", passwordsConfig(n))
	store.Run("mintage", "store", "init")
	store.Run("mintage", "render", "package")
	readAll := func() (passwords []string) {
		for i := range n {
			var answer struct {
				Data struct{ Data struct{ Password string } }
			}
			if !server.Call(b, "GET", fmt.Sprintf("%s/default/secret-%d", strings.Replace(path, "/", "/data/", 1), i), "", &answer) {
				b.Fatalf("secret-%d is not in Vault", i)
			}
			passwords = append(passwords, answer.Data.Data.Password)
		}
		return passwords
	}
	store.passwords = readAll()
	return store, readAll
}
