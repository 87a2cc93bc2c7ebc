package certs

import (
	"os"
	"testing"
)

// loseAndImport rebuilds the store from a render, and gives back the CAs' keys.
func (s site) loseAndImport() {
	s.t.Helper()
	s.Write("live.yaml", s.In("pkg").Run("mintage", "render"))
	cas := []string{"issuing", "root", "partner"}
	for _, ca := range cas {
		s.Write(ca+".key", s.store("get", ca, "ca.key"))
	}
	if err := os.RemoveAll(s.Path("pkg/.mintage")); err != nil {
		s.t.Fatal(err)
	}
	s.store("init")
	s.mentions(s.store("import", "../live.yaml"), "left out api/default/ca.crt", "left out java/default/key.p12")
	for _, ca := range cas {
		s.set(ca, "ca.key", ca+".key")
	}
}

func TestAReplacementGoesOnAfterARecovery(t *testing.T) {
	for lostAfter, remaining := range map[int][]string{1: steps, 2: {"retire"}} {
		t.Run(steps[lostAfter-1], func(t *testing.T) {
			s := newSite(t, stack)
			s.Write("pkg/webhook.yaml", webhook)
			s.deploy("start")
			for _, step := range steps[:lostAfter] {
				s.step("root", step)
			}
			live, last := s.deploy("live"), "live"
			s.loseAndImport()
			s.changed(live, s.deploy("recovered", "--strict", "--frozen"))
			s.mentions(s.mintage(1, "store", "get", "api", "ca.crt"), "not in the store")
			if lostAfter == 2 {
				s.mentions(s.mintage(1, "store", "restore", "root", "ca.crt"), "ca.key was lost")
			}
			for _, step := range remaining {
				s.step("root", step)
				s.deploy(step, "--strict")
				s.trustEachOther(last, step)
				last = step
			}
			s.mustHold("retire/api/ca.crt", 1)
			s.mustHold("retire/trust/issuing.pem", 1)
		})
	}
}
