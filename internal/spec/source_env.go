package spec

import (
	"cmp"
	"errors"

	"mintage.dev/mintage/internal/naming"
)

// Env is a value from an environment variable. At most one of the fallbacks
// Optional, Default and Passwd is set.
type Env struct {
	Entry
	Var      string    `json:"var,omitempty"`
	Update   bool      `json:"update,omitempty"`
	Optional bool      `json:"optional,omitempty"`
	Default  *string   `json:"default,omitempty"`
	Passwd   *Password `json:"passwd,omitempty"`
}

func (e *Env) Footprint() Footprint { return e.stored() }

const envDoc = `The values of environment variables, as 'KEY: VARIABLE' or a mapping. The first run stores the
value, even an empty one, and later runs don't need the variable. If it is later set to something
else, the stored value stays and the run warns.

An unset variable is an error, unless you give one of 'optional', 'default' and 'passwd'. A
container has only the variables that its host passes in, and 'kpt fn render' passes none.

A single path in place of the mapping is kustomize's older spelling of 'envs', and works in a
ConfigMap too.`

func env() shape[Env] {
	name := within(text(checkVariable), func(e *Env) *string { return &e.Var })
	return either(isScalar, orBlank(name), objectOf(
		optional("var", name, whole[Env], "The variable's name. The default is the key."),
		optional("update", boolean(), func(e *Env) *bool { return &e.Update }, "With true, every run reads the variable, and lets it replace the stored value."),
		optional("optional", boolean(), func(e *Env) *bool { return &e.Optional }, "With true, an unset variable leaves the key out and stores nothing."),
		optional("default", pointer(literal(anything)), func(e *Env) **string { return &e.Default }, "The text to use if the variable is unset."),
		optional("passwd", pointer(password()), func(e *Env) **Password { return &e.Passwd }, "The password to mint if the variable is unset. It is minted only once, even with 'update'."),
	)).then(func(v value, e *Env) {
		e.Var = cmp.Or(e.Var, e.Key)
		if countTrue(e.Optional, e.Default != nil, e.Passwd != nil) > 1 {
			v.errorf("there is more than one fallback; keep one of optional, default and passwd")
		}
	}).named("env")
}

func checkVariable(name string) error {
	if naming.CheckKey(name) != nil {
		return errors.New("not the name of a variable; write the name alone, without '$', or put a value under literals")
	}
	return nil
}

func countTrue(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
