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

func env() shape[Env] {
	name := within(text(checkVariable), func(e *Env) *string { return &e.Var })
	return either(isScalar, orBlank(name), objectOf(
		optional("var", name, whole[Env], "The variable's name. Default: the key."),
		optional("update", boolean(), func(e *Env) *bool { return &e.Update }, "Read the variable on every run."),
		optional("optional", boolean(), func(e *Env) *bool { return &e.Optional }, "If it is unset, leave the key out."),
		optional("default", pointer(literal(anything)), func(e *Env) **string { return &e.Default }, "If it is unset, use this text."),
		optional("passwd", pointer(password()), func(e *Env) **Password { return &e.Passwd }, "If it is unset, mint a password."),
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
