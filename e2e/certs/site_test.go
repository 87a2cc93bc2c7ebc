package certs

import (
	"bufio"
	"encoding/base64"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"mintage.dev/mintage/internal/testenv"
)

// site is a package in the folder pkg, with its store.
type site struct {
	*testenv.Workspace
	t *testing.T
}

func newSite(t *testing.T, config string) site {
	t.Helper()
	t.Parallel()
	s := site{testenv.NewWorkspace(t), t}
	s.Write("pkg/mintage.yaml", "apiVersion: mintage.dev/v1\nkind: Mintage\nmetadata: {name: shop}\n"+config)
	s.store("init")
	return s
}

func (s site) edit(old, edited string) {
	s.t.Helper()
	s.mentions(s.Read("pkg/mintage.yaml"), old)
	s.Write("pkg/mintage.yaml", strings.Replace(s.Read("pkg/mintage.yaml"), old, edited, 1))
}

// mintage runs it in the package, wants that exit status, and returns both of its streams.
func (s site) mintage(status int, args ...string) string {
	s.t.Helper()
	result := s.In("pkg").Try("mintage", args...)
	if result.Code != status {
		s.t.Fatalf("mintage %s: exit status %d\n%s%s", args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

func (s site) store(args ...string) string {
	s.t.Helper()
	return s.mintage(0, append([]string{"store"}, args...)...)
}

func (s site) set(name, key, file string) {
	s.t.Helper()
	s.In("pkg").WithStdin(s.Read(file)).Run("mintage", "store", "set", name, key)
}

// deploy renders, and writes each value to dir/OBJECT/KEY, and a webhook's CA to dir/webhook/caBundle.
func (s site) deploy(dir string, flags ...string) map[string]string {
	s.t.Helper()
	objects, err := kio.FromBytes([]byte(s.In("pkg").Run("mintage", append([]string{"render"}, flags...)...)))
	if err != nil {
		s.t.Fatal(err)
	}
	for _, o := range objects {
		name, data := strings.TrimSuffix(o.GetName(), "-"+o.GetAnnotations()["mintage.dev/hash"]), o.GetDataMap()
		if bundle, err := o.GetString("webhooks[0].clientConfig.caBundle"); err == nil {
			data = map[string]string{"caBundle": bundle}
		}
		for key, value := range data {
			if decoded, _ := base64.StdEncoding.DecodeString(value); o.GetKind() != "ConfigMap" {
				value = string(decoded)
			}
			s.Write(filepath.Join(dir, name, key), value)
		}
	}
	return s.Files(dir)
}

func (s site) mentions(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// changed checks that exactly these values differ between two deployments.
func (s site) changed(before, after map[string]string, want ...string) {
	s.t.Helper()
	got := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(key string) bool { return before[key] == after[key] })
	if slices.Sort(want); !slices.Equal(got, want) {
		s.t.Fatalf("these changed: %q; want %q", got, want)
	}
}

// verifies asks openssl whether a leaf with its chain is trusted by a bundle.
func (s site) verifies(leaf, bundle string, flags ...string) bool {
	s.t.Helper()
	args := slices.Concat([]string{"verify", "-x509_strict", "-no-CApath", "-no-CAstore", "-CAfile", bundle, "-untrusted", leaf}, flags, []string{leaf})
	return s.Try("openssl", args...).Code == 0
}

func (s site) mustVerify(leaf, bundle string, flags ...string) {
	s.t.Helper()
	if !s.verifies(leaf, bundle, flags...) {
		s.t.Fatalf("openssl rejects %s under %s %s", leaf, bundle, flags)
	}
}

func (s site) mustHold(file string, certificates int) {
	s.t.Helper()
	if got := strings.Count(s.Read(file), "BEGIN CERTIFICATE"); got != certificates {
		s.t.Fatalf("%s holds %d certificates, want %d", file, got, certificates)
	}
}

func (s site) x509(file string, flags ...string) string {
	s.t.Helper()
	return s.Run("openssl", append([]string{"x509", "-noout", "-in", file}, flags...)...)
}

// opensslCA makes name.crt and name.key, as a CA from elsewhere.
func (s site) opensslCA(name, days string, flags ...string) {
	s.t.Helper()
	s.Run("openssl", append([]string{
		"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-384", "-nodes", "-keyout", name + ".key", "-out", name + ".crt",
		"-subj", "/C=SE/CN=" + name, "-days", days, "-addext", "keyUsage=critical,keyCertSign",
	}, flags...)...)
}

// serve starts "openssl s_server" with a Secret's files for one connection, and returns its socket.
func (s site) serve(secret string) (socket string) {
	s.t.Helper()
	dir, err := os.MkdirTemp("", "tls") //nolint:usetesting // a socket's path must be short
	if err != nil {
		s.t.Fatal(err)
	}
	socket = filepath.Join(dir, "socket")
	server := s.Command("openssl", "s_server", "-unix", socket, "-naccept", "1", "-rev", "-Verify", "3", "-verify_return_error", "-x509_strict",
		"-cert", secret+"/tls.crt", "-cert_chain", secret+"/tls.crt", "-key", secret+"/tls.key", "-verifyCAfile", secret+"/ca.crt")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _, _, _ = server.Process.Kill(), server.Wait(), os.RemoveAll(dir) })
	for lines := bufio.NewScanner(out); lines.Scan() && !strings.HasPrefix(lines.Text(), "ACCEPT"); {
		s.t.Log(lines.Text())
	}
	return socket
}

// shakesHands reports whether the holders of two Secrets accept each other in mutual TLS.
func (s site) shakesHands(client, server, host string) bool {
	s.t.Helper()
	// The server answers each line backwards, and only to a client that it has accepted.
	result := s.WithStdin("olleh\nCLOSE\n").Try("openssl", "s_client", "-unix", s.serve(server), "-quiet", "-verify_return_error", "-x509_strict",
		"-verify_hostname", host, "-cert", client+"/tls.crt", "-cert_chain", client+"/tls.crt", "-key", client+"/tls.key", "-verifyCAfile", client+"/ca.crt")
	s.t.Log(result.Stderr)
	return strings.Contains(result.Stdout, "hello")
}
