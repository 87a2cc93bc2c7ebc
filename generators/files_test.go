package generators_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"mintage.dev/mintage/generators"
)

func TestLiteralsAndBase64(t *testing.T) {
	p := newProject(t)
	p.write("raw", "YQ==\n")
	p.write("wrapped", "\ufeffAAEC\r\n/f7/\r\n")
	p.render(configMap("c", "literals: {A: 0755, B: ~}\nb64: {C: /w==}\nfile: {D: raw, E: {path: wrapped, mode: passthrough}}")).
		gives("c/A", "0755", "c/B", "", "c/C", "\xff", "c/D", "YQ==\n", "c/E", "\x00\x01\x02\xfd\xfe\xff")

	p.write("wrapped", marker+"!")
	p.run(secret("s", "file: {E: {path: wrapped, mode: passthrough}}")).says(`error…file.E: "wrapped" is not in base64`)
}

func TestFilesFoldersAndGlobs(t *testing.T) {
	p := newProject(t)
	p.dir = "app"
	for _, name := range []string{"app/conf/a.txt", "app/conf/b.yaml", "app/conf/.hidden", "app/conf/deep/c.txt", "app/conf/.git/d.txt", "shared.txt", "app/[x].txt"} {
		p.write(name, filepath.Base(name))
	}
	p.write("app/exact", "\t\xff\r\n")
	p.write("app/empty", "")

	p.render(configMap("c", "files: [conf]")).gives("c/a.txt", "a.txt", "c/b.yaml", "b.yaml")
	p.render(configMap("c", "files: ['conf/**/*.txt']")).gives("c/a.txt", "a.txt", "c/c.txt", "c.txt")
	p.render(configMap("c", "files: ['conf/*.{yaml,json}', conf/.hidden]")).gives("c/b.yaml", "b.yaml", "c/.hidden", ".hidden")
	p.render(configMap("c", "files: [exact, empty, up=../shared.txt, 'odd=[x].txt']")).
		gives("c/exact", "\t\xff\r\n", "c/empty", "", "c/up", "shared.txt", "c/odd", "[x].txt")

	p.write("app/conf/deep/a.txt", "")
	p.run(configMap("c", "files: [missing, 'conf/*.ini', 'conf/[', 'k=conf', '[x].txt', 'conf/**/a.txt', 'no such']")).says(
		`files[0]: file "missing" not found`,
		`files[1]: "conf/*.ini" matches no file`,
		`files[2]: "conf/[" is neither a file nor a valid glob`,
		`files[3]: "conf" stands for 2 files`,
		`files[4]: the name of "[x].txt" can't be a key`,
		`files[5]: the key "a.txt" comes from both conf/a.txt and conf/deep/a.txt`,
		`files[6]: file "no such" not found`)
}

func TestNothingOutsideTheRootIsRead(t *testing.T) {
	p := newProject(t)
	outside := filepath.Join(p.home, "private.env")
	p.write(outside, "A="+marker)
	relative, err := filepath.Rel(p.root, outside)
	p.check(err)
	p.check(os.Symlink(outside, filepath.Join(p.root, "absolute.link")))
	p.check(os.Symlink(relative, filepath.Join(p.root, "relative.link")))
	p.check(os.Symlink(p.home, filepath.Join(p.root, "folder")))

	for _, path := range []string{outside, relative, "absolute.link", "relative.link", "folder/private.env", "../no-such-file"} {
		p.run(secret("s", "files: ["+path+"]")).says("error…leads outside the root").gives()
		p.run(secret("s", "envs: ["+path+"]")).says("error…leads outside the root").gives()
	}
	for _, glob := range []string{"folder", "folder/*", "*/*.env", "*.link", "**/*.link", filepath.Dir(relative) + "/*", p.home + "/**"} {
		p.run(secret("s", "files: ['"+glob+"']")).says("error…leads outside the root").gives()
	}
	p.run(secret("s", "file: {A: absolute.link}\nbash: {B: {file: "+outside+"}}")).says("leads outside the root", "leads outside the root")
}

func TestLinksThatStayInsideWork(t *testing.T) {
	p := newProject(t)
	p.write("real/a", "1")
	p.check(os.Symlink(filepath.Join(p.root, "real/a"), filepath.Join(p.root, "absolute")))
	p.check(os.Symlink("real", filepath.Join(p.root, "folder")))
	p.check(os.Symlink("..", filepath.Join(p.root, "real/loop")))
	p.check(os.Symlink(p.root, filepath.Join(p.home, "root")))
	p.root = filepath.Join(p.home, "root")

	c := configMap("c", "files: [absolute, folder, full="+filepath.Join(p.root, "real/a")+", 'deep=real/**/a']")
	r := p.render(c).gives("c/absolute", "1", "c/a", "1", "c/full", "1", "c/deep", "1")

	want := []string{"absolute", "folder/a", "real/a"}
	files := generators.OpenFiles(p.root, "")
	defer files.Close()
	listed := slices.Compact(slices.Sorted(slices.Values(generators.SourceFiles(p.decode(c)[0], files))))
	if !slices.Equal(r.used, want) || !slices.Equal(listed, want) {
		t.Errorf("used %q and listed %q, want %q", r.used, listed, want)
	}
}

func TestLargeFilesAreRefused(t *testing.T) {
	p := newProject(t)
	p.write("big/most", strings.Repeat("x", 1<<20))
	p.render(configMap("c", "files: [big]"))

	p.write("big/more", "x")
	p.write("huge", marker)
	p.check(os.Truncate(filepath.Join(p.root, "huge"), 1<<36))
	p.run(configMap("c", "files: [big, huge]")).says("files[0]…over 1 MiB together", "files[1]…limit of 1 MiB per source file")
}

func TestEnvFilesInAnyEncoding(t *testing.T) {
	p := newProject(t)
	const content = "# settings\r\nexport A = é😀\r\nB=$A\r\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(content)
	for _, saved := range []string{content, "\ufeff" + content, little, big} {
		p.write("a.env", saved)
		p.render(secret("s", "envs: [a.env]")).gives("s/A", "é😀", "s/B", "$A")
	}

	wide, _ := utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewEncoder().String("A=" + marker)
	for saved, want := range map[string]string{
		"A=1\nB=" + marker + "\xe9": "line 2 is not valid UTF-8",
		wide:                        "line 1 is not valid UTF-8",
		"A=1\n" + marker:            `line 2: there is no "="`,
		"A='" + marker:              "line 1: a quote is never closed",
	} {
		p.write("a.env", saved)
		p.run(secret("s", "envs: [a.env]")).says("error…envs[0]: a.env: " + want)
	}
}

func TestEnvFormats(t *testing.T) {
	p := newProject(t)
	long := strings.Repeat("x", 100<<10)
	p.write("a.env", "A='"+marker+"'\nLONG="+long+"\nB=1 # one\n")

	p.run(secret("s", "envs: [a.env]")).says("warning…kustomize would give A, B another value").gives("s/A", marker, "s/LONG", long, "s/B", "1")
	p.render(secret("s", "envs: [a.env]\nenvFormat: dotenv")).gives("s/A", marker, "s/LONG", long, "s/B", "1")
	p.render(secret("s", "envs: [a.env]\nenvFormat: raw")).gives("s/A", "'"+marker+"'", "s/LONG", long, "s/B", "1 # one")
}

func TestOneKeyFromTwoSources(t *testing.T) {
	p := newProject(t)
	p.write("a.env", "A="+marker+"\nB=1")
	p.write("b.env", "B=2")
	p.write("C", marker)
	p.run(secret("s", "passwd: {A: 8}\nenvs: [a.env, b.env]\nfiles: [C]\nliterals: {C: x}")).says(
		`the key "C" comes from both literals.C and files[0] (C)`,
		`the key "A" comes from both passwd.A and envs[0] (a.env)`,
		`the key "B" comes from both envs[0] (a.env) and envs[1] (b.env)`)
}
