package cli

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/yaml"

	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

func init() {
	// The command line may still choose others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "25")
}

// A team edits a repository at random, and deploys from it with --strict. No value
// in use may change unless it was rotated or set, or a strict run failed first.
func TestNoValueChangesByAccident(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		team := newTeam(t, scratch)
		team.deploy()
		for range rapid.IntRange(3, 10).Draw(t, "steps") {
			if rapid.IntRange(0, 5).Draw(t, "branch") == 0 {
				team.workOnBranch()
			} else {
				team.change()
			}
			if rapid.Bool().Draw(t, "deploy") {
				team.deploy()
			}
		}
		team.deploy()
	})
}

// secrets are the applications' Secrets. Each has a password, and a URL made from it.
var secrets = []string{"db", "cache"}

// generator is what the team edits of a Secret's config.
type generator struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace,omitempty"`
	} `json:"metadata"`
	Options  json.RawMessage   `json:"options"`
	Template json.RawMessage   `json:"template"`
	Literals []string          `json:"literals,omitempty"`
	Passwd   map[string]int    `json:"passwd"`
	Rotate   map[string]string `json:"rotate,omitempty"`
}

type team struct {
	t        *rapid.T
	dir      string
	identity string
	// piped says that it deploys with "kustomize build | mintage render -", and not with -k.
	piped bool
	words int

	// live is the output that the cluster has, and used each Secret's data in it.
	live []byte
	used map[string]map[string]string
	// excused are the Secrets that may change at the next deployment.
	excused map[string]bool
}

func newTeam(t *rapid.T, scratch string) *team {
	dir, _ := os.MkdirTemp(scratch, "")
	key, _ := age.GenerateX25519Identity()
	team := &team{t: t, dir: dir, identity: key.String(), piped: rapid.Bool().Draw(t, "piped"), excused: map[string]bool{}}
	for _, name := range secrets {
		team.write("base/"+name+".yaml", fmt.Appendf(nil, `{apiVersion: mintage.dev/v1, kind: SecretGenerator, metadata: {name: %s}, options: {labels: {app: %[1]s}}, `+
			`passwd: {password: 16}, template: {url: {pattern: "pg://{p}", secretRef: {p: password}}}}`, name))
	}
	team.write("base/kustomization.yaml", []byte("resources: [db.yaml, cache.yaml]"))
	team.write("prod/kustomization.yaml", []byte("resources: [../base]"))
	team.must(nil, "store", "init", "--recipient", key.Recipient().String())
	team.git("init", "--initial-branch=main")
	return team
}

// change does one thing that teams do between deployments.
func (team *team) change() {
	name := rapid.SampledFrom(secrets).Draw(team.t, "secret")
	switch rapid.SampledFrom([]string{"edit", "length", "prefix", "suffix", "namespace", "overlay", "token", "rotate", "set", "prune", "purge", "recover", "render"}).Draw(team.t, "change") {
	case "edit":
		team.edit(name, func(g *generator) { g.Literals = []string{"note=" + team.word()} })
	case "length":
		team.edit(name, func(g *generator) { g.Passwd["password"]++ })
	case "prefix":
		team.edit(name, func(g *generator) { g.Metadata.Name = team.word() + "-" + name })
	case "suffix":
		team.edit(name, func(g *generator) { g.Metadata.Name = name + "-" + team.word() })
	case "namespace":
		team.edit(name, func(g *generator) { g.Metadata.Namespace = team.word() })
	case "overlay":
		team.write("prod/kustomization.yaml", fmt.Appendf(nil, "{resources: [../base], namePrefix: %s-, namespace: %s}", team.word(), team.word()))
	case "token":
		team.edit(name, func(g *generator) { g.Rotate = map[string]string{"password": team.word()} })
		team.excused[name] = true
	case "rotate":
		team.forEntries(name, func(secret string) { team.run(nil, "store", "rotate", secret, "password") })
	case "set":
		team.forEntries(name, func(secret string) { team.must([]byte(rand.Text()[:16]), "store", "set", secret, "password") })
	case "prune":
		// The wrong path: it has only one of the Secrets, and not as the overlay names it.
		team.must(nil, "store", "prune", "base/"+name+".yaml", "--yes")
	case "purge":
		team.must(nil, "store", "prune", "base", "prod", "--yes", "--purge")
	case "recover":
		team.recoverFromCluster()
	case "render":
		team.render("render", "--strict")
	}
}

// workOnBranch changes a branch and main, and merges unless they conflict.
func (team *team) workOnBranch() {
	commit := func() {
		team.git("add", "--all")
		team.git("commit", "--allow-empty", "--message=work")
	}
	commit()
	team.git("checkout", "-B", "topic")
	team.change()
	team.render("render", "--strict")
	commit()
	team.git("checkout", "main")
	team.change()
	commit()
	if !team.git("merge", "--no-edit", "topic") {
		team.git("merge", "--abort")
	}
}

// recoverFromCluster loses the store right after a deployment, and imports the live Secrets.
func (team *team) recoverFromCluster() {
	if branch, _ := os.ReadFile(filepath.Join(team.dir, ".git/HEAD")); bytes.Contains(branch, []byte("topic")) {
		return
	}
	excused := maps.Clone(team.excused) // a branch that is still to be merged may need these
	team.deploy()
	maps.Copy(team.excused, excused)
	recipient := strings.TrimSpace(team.must(nil, "store", "recipients"))
	team.check(os.RemoveAll(filepath.Join(team.dir, "store")))
	team.must(nil, "store", "init", "--recipient", recipient)
	items, _ := kio.FromBytes(team.live)
	for _, item := range items {
		words := []string{"store", "import", "-"}
		g := team.edit(item.GetLabels()["app"], func(*generator) {})
		if token := g.Rotate["password"]; team.piped && token != "" {
			words = append(words, "--root", "prod")
		} else if !team.piped {
			words = append(words, "--as", g.Metadata.Name+"/"+store.ID{Namespace: g.Metadata.Namespace}.Normal().Namespace)
		}
		team.must([]byte(item.MustString()), words...)
	}
}

var moveHint = regexp.MustCompile("keep them with `mintage ([^`]*)`")

// deploy renders strictly. If that fails, the team follows the hint to move entries,
// or else reads the plan and mints.
func (team *team) deploy() {
	output, problems, ok := team.render("render", "--strict")
	if hints := moveHint.FindAllStringSubmatch(problems, -1); !ok && len(hints) > 0 && rapid.Bool().Draw(team.t, "move") {
		for _, hint := range hints {
			team.run(nil, strings.Fields(hint[1])...) // two may name one old Secret
		}
	}
	if !ok {
		team.mint()
		for _, name := range secrets {
			team.excused[name] = true
		}
		if output, problems, ok = team.render("render", "--frozen"); !ok {
			team.t.Fatalf("a frozen render fails after mint: %s", problems)
		}
	}

	items, err := kio.FromBytes([]byte(output))
	team.check(err)
	used := map[string]map[string]string{}
	for _, item := range items {
		name := item.GetLabels()["app"]
		used[name] = item.GetDataMap()
		for _, key := range []string{"password", "url"} {
			if was := team.used[name][key]; was != "" && was != used[name][key] && !team.excused[name] {
				team.t.Fatalf("the %s of %s changed by accident; the run said: %s", key, name, problems)
			}
		}
	}
	if len(used) != len(secrets) {
		team.t.Fatalf("the output has %d Secrets", len(used))
	}
	team.live, team.used, team.excused = []byte(output), used, map[string]bool{}
}

// mint checks that the plan names just the entries that mint then changes.
func (team *team) mint() {
	output, problems, ok := team.render("plan", "-o", "json")
	var plan review.Summary
	if !ok || json.Unmarshal([]byte(output), &plan) != nil {
		team.t.Fatalf("plan fails: %s", problems)
	}
	var announced, changed []string
	for _, v := range plan.Values {
		if v.Action != store.ActionReturn || v.Reason != store.CauseToken { // that stores nothing
			announced = append(announced, fmt.Sprintf("Secret.%s.%s.%s.age", v.Secret, v.Namespace, v.Key))
		}
	}
	before := team.valueFiles()
	if _, problems, ok := team.render("mint", "--yes"); !ok {
		team.t.Fatalf("mint fails: %s", problems)
	}
	for file, content := range team.valueFiles() {
		if content != before[file] {
			changed = append(changed, file)
		}
	}
	if slices.Sort(announced); !slices.Equal(announced, slices.Sorted(slices.Values(changed))) {
		team.t.Fatalf("the plan announced %v, and mint changed %v", announced, changed)
	}
}

func (team *team) valueFiles() map[string]string {
	files := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(team.dir, "store", "Secret.*"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		files[filepath.Base(path)] = string(content)
	}
	return files
}

// forEntries excuses a Secret, and calls do for each name under which the store has its password.
func (team *team) forEntries(name string, do func(secret string)) {
	team.excused[name] = true
	for _, file := range slices.Sorted(maps.Keys(team.valueFiles())) {
		if parts := strings.Split(file, "."); strings.Contains(parts[1], name) && parts[3] == "password" {
			do(parts[1] + "/" + parts[2])
		}
	}
}

// render runs a command on the overlay.
func (team *team) render(words ...string) (stdout, stderr string, ok bool) {
	if !team.piped {
		return team.run(nil, append(words, "-k", "prod")...)
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(team.dir, "prod"))
	team.check(err)
	stream, _ := built.AsYaml()
	return team.run(stream, append(words, "-")...)
}

func (team *team) run(stdin []byte, words ...string) (stdout, stderr string, ok bool) {
	var out, problems strings.Builder
	a := &app{stdin: bytes.NewReader(stdin), stdout: &out, stderr: &problems, sys: system.System{
		Environ: []string{"SOPS_AGE_KEY=" + team.identity, "MINTAGE_STORE=" + filepath.Join(team.dir, "store")},
		Dir:     team.dir, Rand: rand.Reader, Now: time.Now,
	}}
	status := a.run(words)
	team.t.Logf("mintage %s: status %d\n%s", strings.Join(words, " "), status, &problems)
	return out.String(), problems.String(), status == exitDone
}

func (team *team) must(stdin []byte, words ...string) string {
	stdout, stderr, ok := team.run(stdin, words...)
	if !ok {
		team.t.Fatalf("mintage %v fails: %s", words, stderr)
	}
	return stdout
}

func (team *team) git(words ...string) (ok bool) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, words...)...)
	cmd.Dir, cmd.Env = team.dir, []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + team.dir}
	output, err := cmd.CombinedOutput()
	if err != nil && words[1] != "--no-edit" {
		team.t.Fatalf("git %v: %s", words, output)
	}
	return err == nil
}

func (team *team) edit(name string, change func(*generator)) generator {
	var g generator
	file := "base/" + name + ".yaml"
	content, _ := os.ReadFile(filepath.Join(team.dir, file))
	team.check(yaml.Unmarshal(content, &g))
	change(&g)
	content, _ = yaml.Marshal(g)
	team.write(file, content)
	return g
}

func (team *team) write(file string, content []byte) {
	path := filepath.Join(team.dir, file)
	team.check(os.MkdirAll(filepath.Dir(path), 0o700))
	team.check(os.WriteFile(path, content, 0o600))
}

// word returns one that the team has not used before.
func (team *team) word() string {
	team.words++
	return fmt.Sprint("w", team.words)
}

func (team *team) check(err error) {
	if err != nil {
		team.t.Fatal(err)
	}
}
