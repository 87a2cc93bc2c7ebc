package sops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/system"
)

const value = "ENC[AES256_GCM,data:AAAA,iv:aXY=,tag:dGFn,type:str]"

func parse(name, content string) (*File, error) {
	return Parse(name, []byte(strings.ReplaceAll(content, "$V", value)))
}

func TestFormatsAndKeyServices(t *testing.T) {
	for _, c := range []struct {
		name, content string
		format        Format
		needs         string
	}{
		{"a.yaml", "a: $V\nsops:\n  kms: []\n  gcp_kms: null\n  age: [{recipient: age1yubikey1q, enc: x}]\n  pgp: [{fp: F}]\n  mac: $V\n", YAML, ""},
		{"a.enc", "\ufeffa: $V\r\nsops:\r\n  mac: $V\r\n---\r\n", YAML, ""},
		{"a.yaml", "sops:\n  mac: $V\n  key_groups: [{age: [{enc: x}]}, {gcp_kms: [{resource_id: r, enc: x, created_at: t}]}]", YAML, "gcp_kms resource_id=r"},
		{"a.yaml", "sops:\n  mac: $V\n  KMS: {arn: a}\n  future: [{url: u v}]", YAML, `KMS arn=a|future "url=u v"`},
		{"a.yaml", "sops:\n  mac: $V\n  kms: [{}]", YAML, "kms"},
		{"a.yaml", "sops:\n  mac: $V\n  key_groups: {kms: [{arn: a}]}", YAML, "key_groups kms__list_0__map_arn=a"},
		{"a.json", `{"data": "$V", "sops": {"mac": "$V"}}`, JSON, ""},
		{"a.pem", `{"data": "$V", "sops": {"mac": "$V", "\u006bms": [{"arn": "a"}, {"arn": "b"}]}}`, Binary, "kms arn=a|kms arn=b"},
		{"a.enc", `{"a": "$V", "sops": {"mac": "$V"}}`, JSON, ""},
		{".env", "A=$V\nsops_mac=$V\nsops_age__list_0__map_enc=x\nsops_azure_kv__list_0__map_vault_url=u\n", Dotenv, "azure_kv vault_url=u"},
		{"a.ini", "[s]\na = $V\n\n[sops]\nmac = $V\nage__list_0__map_enc = x\n", INI, ""},
		{"a.ini", "[sops]\nmac = $V\nversion = `\n[s]\n`\nkms__list_0__map_arn = a\n", INI, "kms arn=a"},
	} {
		f, err := parse(c.name, c.content)
		if err != nil {
			t.Errorf("%q: %v", c.content, err)
			continue
		}
		var needs []string
		for _, need := range f.Needs() {
			needs = append(needs, need.Text)
		}
		if got := strings.Join(needs, "|"); f.Format != c.format || got != c.needs {
			t.Errorf("%q is %s and needs %q", c.content, f.Format, got)
		}
	}
}

func TestWhatIsNoSOPSFile(t *testing.T) {
	for _, content := range []string{"", "sops: {mac: x}", "\x00\xff", "A=ENC[mine]"} {
		if f, err := parse("a", content); f != nil || err != nil {
			t.Errorf("%q: %v, %v", content, f, err)
		}
	}
	for _, content := range []string{
		"a: $V\n",
		"<<<<<<< HEAD\na: $V\n=======\nsops:\n  mac: $V\n",
		"a: &age kms\nsops:\n  mac: $V\n  *age : [{arn: a}]\n",
		"!!binary sops:\n  mac: $V\n",
		"a: b\n---\nsops:\n  mac: $V\n",
		"A=$V\x00",
	} {
		if _, err := parse("a", content); !errors.Is(err, ErrDamaged) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAgeRecipients(t *testing.T) {
	f, _ := parse("a", "sops:\n  mac: $V\n  age: [{recipient: b}]\n  key_groups: [{age: [{recipient: a, enc: x}]}]")
	if got := f.AgeRecipients(); !slices.Equal(got, []string{"a", "b"}) {
		t.Error(got)
	}
}

func standIn(t *testing.T, script string) *Opener {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "sops"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return &Opener{Sys: system.System{Dir: dir, Environ: []string{"PATH=" + dir + ":/usr/bin:/bin"}}}
}

func request(key string) Request {
	f, _ := parse("a.env", key+"=$V\nsops_mac=$V\n")
	return Request{File: f}
}

func TestFilesAreOpenedTogetherAndOnce(t *testing.T) {
	// Each call waits until three have begun.
	o := standIn(t, `echo >>calls; for i in $(seq 600); do [ $(wc -l <calls) = 3 ] && exec head -c1; sleep 0.05; done; exit 1`)
	got := ""
	for _, result := range append(o.Open(t.Context(), request("A"), request("B"), request("A"), request("C")), o.Open(t.Context(), request("B"))...) {
		got += fmt.Sprint(string(result.Plain), result.Err, " ")
	}
	if want := "A<nil> B<nil> A<nil> C<nil> B<nil> "; got != want {
		t.Errorf("got %s", got)
	}
}

func TestFailuresShowNothingThatSopsPrinted(t *testing.T) {
	result := standIn(t, "echo hunter2; echo hunter2 >&2; exit 1").Open(t.Context(), request("A"))[0]
	if result.Plain != nil || result.Err == nil || strings.Contains(result.Err.Error(), "hunter2") {
		t.Errorf("%+v", result)
	}
	missing := &Opener{Sys: system.System{Environ: []string{"PATH=" + t.TempDir()}}}
	if err := missing.Open(t.Context(), request("A"))[0].Err; err == nil || !strings.Contains(err.Error(), "no sops on PATH") {
		t.Error(err)
	}
}
