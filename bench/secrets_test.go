package bench

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"mintage.dev/mintage/internal/testenv"
)

func BenchmarkOneSecret(b *testing.B) {
	w := testenv.NewWorkspace(b)
	w.Write("input.yaml", resourceList(passwordsConfig(1), nil))
	input := w.Path("input.yaml")
	fromStoreOf := func(n int) func() cost {
		store := warmStore(b, n)
		return store.reader(1, func() *exec.Cmd { return reading(b, input, store.Command("mintage")) })
	}
	n, noop := scaled(10_000), testenv.Binary(b, "noop")
	small, large := fromStoreOf(10), fromStoreOf(n)

	ours, peer := alternate(201, small, func() cost {
		c, output := measure(b, reading(b, input, w.Command(noop)))
		if !strings.Contains(output, "kind: ResourceList") {
			b.Fatalf("the peer printed %q", output)
		}
		return c
	})
	row{"one Secret, whole process", "a function that does nothing", ours.wall, peer.wall}.atMost(1.5)

	ours, peer = alternate(201, large, small)
	row{fmt.Sprintf("one Secret from a store of %d", n), "itself with a store of 10", ours.wall, peer.wall}.atMost(1.5)
}

func BenchmarkManySecrets(b *testing.B) {
	n := scaled(300)
	store := warmStore(b, n)
	for i := range n {
		store.Write(fmt.Sprintf("plugin/%d.yaml", i), fmt.Sprintf(
			"apiVersion: mintage.dev/v1\nkind: SecretGenerator\nmetadata:\n  name: secret-%d\npasswd:\n  PASSWORD: 32\n", i))
	}

	ours, peer := alternate(7, store.reader(n, store.render), func() (total cost) {
		for i := range n {
			// As kustomize calls an exec plugin, without kustomize's own time.
			config := store.Path(fmt.Sprintf("plugin/%d.yaml", i))
			c, output := measure(b, store.WithEnv("KUSTOMIZE_PLUGIN_CONFIG_ROOT="+store.Dir).Command("mintage", config))
			checkPasswords(b, output, store.passwords[i:i+1])
			total.wall += c.wall
		}
		return total
	})
	row{fmt.Sprintf("%d Secrets in one config", n), fmt.Sprintf("itself in %d plugin calls", n), ours.wall, peer.wall}.atMost(0.1)
}

func BenchmarkEncryptedStore(b *testing.B) {
	n := scaled(1000)
	identity, err := age.GenerateX25519Identity()
	check(b, err)
	store := warmStore(b, n)
	store.Workspace = store.WithEnv("SOPS_AGE_KEY=" + identity.String())
	store.Run("mintage", "store", "encrypt", "--recipient", identity.Recipient().String())

	ours, peer := alternate(11, store.reader(n, store.render), func() cost {
		opened := make([]string, n)
		c := timed(func() {
			for i := range opened {
				opened[i] = decrypt(b, store.Path(passwordFile(i)+".age"), identity)
			}
		})
		if !slices.Equal(opened, store.passwords) {
			b.Fatal("the encrypted files hold other values than the store had")
		}
		return c
	})
	row{fmt.Sprintf("%d encrypted values", n), "the age library, on one core", ours.wall, peer.wall}.atMost(1.5)
}

func decrypt(b *testing.B, path string, identity age.Identity) string {
	file, err := os.Open(path)
	check(b, err)
	defer file.Close()
	plain, err := age.Decrypt(file, identity)
	check(b, err)
	value, err := io.ReadAll(plain)
	check(b, err)
	return string(value)
}

// A filledStore is a workspace whose store holds the values of passwordsConfig.
type filledStore struct {
	*testenv.Workspace
	b         *testing.B
	passwords []string
}

func warmStore(b *testing.B, n int) *filledStore {
	b.Helper()
	w := testenv.NewWorkspace(b)
	store := &filledStore{Workspace: w.WithEnv("MINTAGE_STORE=" + w.Path("store")), b: b}
	store.Write("package/mintage.yaml", passwordsConfig(n))
	store.Run("mintage", "store", "init", "store")
	store.Run("mintage", "render", "package")
	for i := range n {
		store.passwords = append(store.passwords, store.Read(passwordFile(i)))
	}
	return store
}

func passwordFile(i int) string { return fmt.Sprintf("store/Secret.secret-%d.default.PASSWORD", i) }

func (s *filledStore) render() *exec.Cmd { return s.Command("mintage", "render", "package") }

// reader returns a side of a row: a command that must print the first n passwords.
func (s *filledStore) reader(n int, command func() *exec.Cmd) func() cost {
	return func() cost {
		c, output := measure(s.b, command())
		checkPasswords(s.b, output, s.passwords[:n])
		return c
	}
}

func checkPasswords(b *testing.B, output string, want []string) {
	b.Helper()
	var got []string
	for _, match := range regexp.MustCompile(`PASSWORD: "?([\w+/]{43}=)`).FindAllStringSubmatch(output, -1) {
		password, err := base64.StdEncoding.DecodeString(match[1])
		check(b, err)
		got = append(got, string(password))
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		b.Fatalf("the output's %d passwords are not the store's %d", len(got), len(want))
	}
}
