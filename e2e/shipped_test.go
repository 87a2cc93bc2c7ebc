package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shippedPackage is the main job, for every form in which Mintage is shipped.
const shippedPackage = `apiVersion: mintage.dev/v1
kind: SecretGenerator
metadata: {name: db}
passwd: {PASSWORD: 24}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: web
    envFrom:
    - secretRef:
        name: db
`

func checkShippedOutput(t *testing.T, output string) {
	t.Helper()
	names := regexp.MustCompile(`(?m) name: db-\w{10}$`).FindAllString(output, -1)
	if len(names) != 2 || names[0] != names[1] || !regexp.MustCompile(`(?m) PASSWORD: [\w+/]{32}$`).MatchString(output) {
		t.Errorf("want a Secret with a password and a Pod that names it, got\n%s", output)
	}
}

func checkShippedVersion(t *testing.T, output, want string) {
	t.Helper()
	if !slices.Contains(strings.Fields(output), want) {
		t.Errorf("the version is %q, want %s", output, want)
	}
}
