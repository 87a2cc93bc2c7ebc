package function

import (
	"path"
	"path/filepath"

	"mintage.dev/mintage/generators"
)

// setAsideSources keeps the run's hands off the files that generators read. One
// may look like a resource or a broken manifest, and is data all the same.
func (r *run) setAsideSources() {
	if !r.host.HasFiles() {
		r.log.Add(r.job.Broken...)
		return
	}
	readers := map[string]*generator{}
	for _, g := range r.generators {
		for _, file := range generators.SourceFiles(g.located(), r.files) {
			// From the root's terms to the package's, by way of the config.
			readers[rebase(file, g.Dir, g.config.source.dir())] = g
		}
	}
	for _, broken := range r.job.Broken {
		if readers[broken.At.File] == nil {
			r.log.Add(broken)
		}
	}
	for _, res := range r.resources {
		switch g := readers[res.file]; {
		case g == nil:
		case res.role == roleManifest && isGeneratedByUs(res), res.role == roleStore:
			r.log.Errorf(g.At, "%s is written by Mintage, so as a source it would change on every run; narrow the folder or glob", res.file)
		case res.role == roleManifest:
			res.role = roleLocal
		}
	}
}

// rebase takes a path from one name of a folder to another name of it.
func rebase(file, from, to string) string {
	if from == to {
		return file
	}
	inner, err := filepath.Rel(from, file)
	if err != nil {
		return file
	}
	return path.Join(to, filepath.ToSlash(inner))
}
