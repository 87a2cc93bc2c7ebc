// Package deploy tests Mintage under the tools that deploy its output: Helm, Argo CD
// and Flux, against a real API server. The tests with the build tag "full" need the
// controllers of hack/controllers.
package deploy
