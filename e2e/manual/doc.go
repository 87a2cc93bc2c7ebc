// Package manual checks the manual as text. It generates docs/fields.md from the
// schema and docs/commands.md from the programs' help, and finds dead links.
// `make docs` writes the generated pages.
package manual
