package mention

import (
	"regexp"

	"mintage.dev/mintage/internal/cluster"
)

// namespaceField matches a field in JSON or YAML, also inside a JSON string.
var namespaceField = regexp.MustCompile(`amespace\\?["']?:(?:\s|\\[nrt])*\\?["']?([a-z0-9-]+)`)

// Namespaces returns those that a Helm release record deploys to: the release's
// own, which may not be the record's, and those in its manifests and values.
func Namespaces(record *cluster.Object) map[string]bool {
	namespaces := map[string]bool{}
	eachDecoded(record, func(text string) {
		for _, match := range namespaceField.FindAllStringSubmatch(text, -1) {
			namespaces[match[1]] = true
		}
	})
	return namespaces
}
