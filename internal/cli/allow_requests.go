package cli

import (
	"path/filepath"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/report"
)

// requestsUnder lists all that needs approval in the configs under path.
func (a *app) requestsUnder(path, root string, log *report.Log) []allow.Request {
	files := generators.OpenFiles(root, "")
	defer func() { _ = files.Close() }()
	var requests []allow.Request
	for _, config := range a.configsUnder(path, log) {
		dir := filepath.Join(rootOf(path), filepath.Dir(config.At.File))
		for _, g := range config.Generators {
			generator := generators.Generator{Generator: g, Dir: dir}
			requests = append(requests, commandRequests(generator, files, log)...)
			requests = append(requests, generators.KeyServices(generator, files)...)
		}
	}
	return append(requests, importRequests(path)...)
}

// importRequests lists the key services of the files that "store import" would open.
func importRequests(path string) (requests []allow.Request) {
	var unheard report.Log // a broken file is for the import to report
	for _, f := range importableFiles(path, &unheard) {
		if f.encrypted == nil {
			continue
		}
		for _, need := range f.encrypted.Needs() {
			requests = append(requests, allow.Request{Need: need, At: report.Place{File: f.name}, Dir: f.dir})
		}
	}
	return requests
}

func commandRequests(g generators.Generator, files *generators.Files, log *report.Log) (requests []allow.Request) {
	for _, b := range g.Bash {
		command, err := generators.CommandOf(g, b, files)
		if err != nil {
			log.Errorf(b.At, "%v", err)
		}
		requests = append(requests, allow.Request{Need: command.Need(), At: b.At, Dir: g.Dir})
	}
	return requests
}
