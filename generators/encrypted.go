package generators

import (
	"fmt"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/sops"
	"mintage.dev/mintage/internal/spec"
)

// readOpened returns a file of files or file, opened if the generator says so.
func (t *task) readOpened(path string) ([]byte, error) {
	data, err := t.read(path)
	if err != nil || t.owner.PassesEncrypted() {
		return data, err
	}
	file, err := sops.Parse(path, data)
	switch {
	case file == nil && err == nil:
		return data, nil
	case !t.owner.Decrypts():
		t.warnf("%s is encrypted with SOPS, and goes into the %s as ciphertext; %s", path, t.owner.Kind, t.decryptAdvice())
		return data, nil
	case err == nil:
		data, err = t.open(file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func (t *task) decryptAdvice() string {
	if t.owner.Kind != spec.KindSecret {
		return "move it to a Secret's generator with decrypt: true, or set decrypt: false to keep it encrypted"
	}
	return "set decrypt: true on the generator to open it, or decrypt: false to keep it encrypted"
}

func (t *task) open(file *sops.File) ([]byte, error) {
	r := t.owner.resolver
	opened := r.opener().Open(r.ctx, sops.Request{File: file, Dir: t.Files.abs(t.owner.Dir, ".")})[0]
	return opened.Plain, opened.Err
}

func (r *Resolver) opener() *sops.Opener {
	w := &r.world
	if w.Memory.opener == nil {
		w.Memory.opener = &sops.Opener{Sys: w.Sys, Root: w.Files.root, Identity: w.Identity}
	}
	return w.Memory.opener
}

// openAhead decrypts all files at once. Each entry reports its own error later.
func (r *Resolver) openAhead(which []int) {
	var requests []sops.Request
	for _, i := range which {
		s := r.sets[i]
		eachEncrypted(s.Generator, r.world.Files, func(_ spec.Footprint, _ string, file *sops.File) {
			requests = append(requests, sops.Request{File: file, Dir: r.world.Files.abs(s.Dir, ".")})
		})
	}
	if len(requests) > 0 {
		r.opener().Open(r.ctx, requests...)
	}
}

// KeyServices returns what must be approved before a generator's files are opened.
func KeyServices(g Generator, files *Files) (requests []allow.Request) {
	eachEncrypted(g, files, func(entry spec.Footprint, path string, file *sops.File) {
		for _, need := range file.Needs() {
			need.About = "the key service of " + path
			requests = append(requests, allow.Request{Need: need, At: entry.At, Dir: files.abs(g.Dir, ".")})
		}
	})
	return requests
}

// eachEncrypted visits the SOPS files that a generator opens, and leaves out
// those that can't be read.
func eachEncrypted(g Generator, files *Files, visit func(entry spec.Footprint, path string, file *sops.File)) {
	if !g.Decrypts() {
		return
	}
	for _, source := range g.All() {
		entry := source.Footprint()
		var paths []string
		switch source.(type) {
		case *spec.Files:
			paths, _ = files.expand(g.Dir, entry.Path)
		case *spec.File, *spec.EnvFile:
			paths = []string{entry.Path}
		}
		for _, path := range paths {
			data, _ := files.Read(g.Dir, path)
			if file, _ := sops.Parse(path, data); file != nil {
				visit(entry, path, file)
			}
		}
	}
}
