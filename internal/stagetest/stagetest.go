// Package stagetest helps the tests of a run's stages to write their input as YAML.
package stagetest

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/system"
)

// Config starts a Mintage config called shop. A test adds its fields.
const Config = "---\napiVersion: mintage.dev/v1\nkind: Mintage\nmetadata: {name: shop}\n"

// Job returns a job in an empty folder, whose items are a YAML stream.
func Job(t *testing.T, h host.Host, stream string, environ ...string) job.Job {
	t.Helper()
	items, err := (&kio.ByteReader{Reader: strings.NewReader(stream), OmitReaderAnnotations: true}).Read()
	if err != nil {
		t.Fatal(err)
	}
	j := job.Job{Host: h, Items: items, Sys: system.System{Dir: t.TempDir(), Environ: environ, Rand: rand.Reader, Now: time.Now}}
	if h.Traits().SendsOnlyConfig {
		j.Configs = items
	}
	return j
}

// Load returns what the first stage makes of such a job.
func Load(t *testing.T, h host.Host, stream string, environ ...string) *input.Input {
	t.Helper()
	var log report.Log
	in := input.Load(Job(t, h, stream, environ...), &log)
	t.Cleanup(func() { _ = in.Files.Close() })
	if log.Failed() {
		t.Fatal(log.Err())
	}
	return in
}

// Objects builds the input's objects from their generators' literals alone.
func Objects(in *input.Input, log *report.Log) []*build.Object {
	values := build.Values{Of: map[*input.Generator][]generators.Value{}}
	for _, g := range in.Generators {
		for _, literal := range g.Literals {
			values.Of[g] = append(values.Of[g], generators.Value{Key: literal.Key, Bytes: []byte(literal.Value)})
		}
	}
	return build.Builder{Host: in.Host, HostHashes: in.Settings.HostHashes, Values: values, Log: log}.Objects(in.Generators, in.Existing)
}

// Expect fails unless the log has one problem, which holds want; or none, if want is "".
func Expect(t *testing.T, log *report.Log, want string) {
	t.Helper()
	problems := log.Problems()
	if want == "" && len(problems) > 0 || want != "" && (len(problems) != 1 || !strings.Contains(problems[0].String(), want)) {
		t.Errorf("got the problems %q, want %q", problems, want)
	}
}
