package function

import (
	"strings"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/system"
)

// The values of MINTAGE_SECRETS.
const (
	secretsReal        = ""
	secretsDisable     = "disable"
	secretsNone        = "none"
	secretsPlaceholder = "placeholder"
)

// placeholderValue is not base64, so the API server refuses it.
const placeholderValue = "<placeholder>"

// mode is what the environment says about a run.
type mode struct {
	secrets string
	frozen  bool
}

func readMode(sys system.System, log *report.Log) mode {
	m := mode{
		secrets: sys.Getenv("MINTAGE_SECRETS"),
		frozen:  isOn(sys.Getenv("MINTAGE_FROZEN")) || isOn(sys.Getenv("LOK8S_SECRETS_NO_MINT")),
	}
	disable := strings.ToLower(sys.Getenv("LOK8S_SECRETS_DISABLE"))
	if m.secrets == secretsDisable || disable == "1" || disable == "true" {
		m.secrets = secretsDisable
		return m
	}
	if m.secrets != secretsReal && m.secrets != secretsNone && m.secrets != secretsPlaceholder {
		log.Errorf(report.Place{}, "MINTAGE_SECRETS has an unknown value; set it to disable, none or placeholder, or unset it")
	}
	switch sys.Getenv("LOK8S_SECRETS_OUTPUT") {
	case "":
	case secretsNone:
		if m.secrets == secretsReal {
			m.secrets = secretsNone
		}
	default:
		log.Errorf(report.Place{}, "LOK8S_SECRETS_OUTPUT has an unknown value; set it to none, or unset it")
	}
	return m
}

// isOn reads a switch that makes a run safer, so anything but a clear no is yes.
func isOn(value string) bool {
	switch strings.ToLower(value) {
	case "", "0", "false", "no", "off":
		return false
	}
	return true
}

func (m mode) usesStore() bool { return m.secrets == secretsReal || m.secrets == secretsNone }

// withholds reports whether a generator's object is left out of the output.
func (m mode) withholds(g *generator) bool {
	return m.secrets == secretsDisable && g.needsStore() || m.secrets == secretsNone && g.Kind == naming.Secret
}

// fakes reports whether a generator's object gets placeholders for values.
func (m mode) fakes(g *generator) bool { return m.secrets == secretsPlaceholder && g.needsStore() }

func (g *generator) needsStore() bool {
	_, uses := g.FirstStoreUse()
	return g.Kind == naming.Secret || uses
}
