package input

import (
	"slices"
	"strings"

	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
)

// The values of MINTAGE_SECRETS.
const (
	secretsReal    = ""
	secretsDisable = "disable"
	secretsNone    = "none"
	secretsDummy   = "placeholder"
)

// DummyValue stands for a value under MINTAGE_SECRETS=placeholder. It is not
// base64, so the API server refuses it.
const DummyValue = "<placeholder>"

// Mode is what the flags and the environment say about Secrets.
type Mode struct {
	secrets string
	frozen  bool
	mints   bool
}

// Treatment is what the mode makes of one generator.
type Treatment int

// The treatments.
const (
	// Real resolves the values and outputs the object.
	Real Treatment = iota
	// Dummies outputs the object with DummyValue for what the store would give.
	Dummies
	// Withheld resolves the values, and leaves the object out of the output.
	Withheld
	// Skipped resolves nothing, and leaves the object out of the output.
	Skipped
)

// LeavesOut reports whether the generator's object is missing from the output.
func (t Treatment) LeavesOut() bool { return t == Withheld || t == Skipped }

// UsesStore reports whether the run reads and mints values.
func (m Mode) UsesStore() bool { return m.secrets == secretsReal || m.secrets == secretsNone }

// OutputsSecrets reports whether the output holds the real Secrets.
func (m Mode) OutputsSecrets() bool { return m.secrets == secretsReal }

func (m Mode) treatmentOf(g *Generator) Treatment {
	switch {
	case m.secrets == secretsDisable && g.needsStore():
		return Skipped
	case m.secrets == secretsDummy && g.needsStore():
		return Dummies
	case m.secrets == secretsNone && g.Kind == naming.Secret:
		return Withheld
	}
	return Real
}

// OutputsSecrets reports whether a job's environment lets it output the real Secrets.
func OutputsSecrets(j job.Job) bool { return readMode(j, &report.Log{}).OutputsSecrets() }

func readMode(j job.Job, log *report.Log) Mode {
	m := Mode{
		secrets: j.Sys.Getenv("MINTAGE_SECRETS"),
		mints:   j.Mint,
		frozen:  j.Frozen || isOn(j.Sys.Getenv("MINTAGE_FROZEN")) || isOn(j.Sys.Getenv("LOK8S_SECRETS_NO_MINT")),
	}
	if j.Audit {
		return Mode{secrets: secretsDummy}
	}
	disable := strings.ToLower(j.Sys.Getenv("LOK8S_SECRETS_DISABLE"))
	if m.secrets == secretsDisable || disable == "1" || disable == "true" {
		m.secrets = secretsDisable
		return m
	}
	if m.secrets != secretsReal && m.secrets != secretsNone && m.secrets != secretsDummy {
		log.Errorf(report.Place{}, "MINTAGE_SECRETS has an unknown value; set it to disable, none or placeholder, or unset it")
	}
	switch j.Sys.Getenv("LOK8S_SECRETS_OUTPUT") {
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
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}
