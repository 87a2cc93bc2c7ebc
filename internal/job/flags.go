package job

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
)

// AddFlags adds the flags that every run takes, whoever starts it.
func (j *Job) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&j.Store, "store", "", "the store's `DIR` or vault://MOUNT/PATH (default $MINTAGE_STORE, else .mintage/store under the root)")
	flags.StringVar(&j.Root, "root", "", "read no source outside `DIR` (default $MINTAGE_ROOT, else the rendered folder)")
	flags.StringVar(&j.Identity, "identity", "", "open an encrypted store with the age or SSH key in `FILE`")
	flags.BoolVar(&j.Strict, "strict", false, "fail on warnings")
	flags.BoolVar(&j.Frozen, "frozen", false, "mint nothing: fail on a missing value")
	j.AddVarFlag(flags)
}

// AddVarFlag adds --var alone.
func (j *Job) AddVarFlag(flags *pflag.FlagSet) {
	flags.Func("var", "set a variable as `NAME=VALUE`, over every config's vars and varsFiles; may be repeated", j.setVar)
}

func (j *Job) setVar(assignment string) error {
	name, value, ok := strings.Cut(assignment, "=")
	if !ok || name == "" || strings.Contains(name, ".") {
		return errors.New("write NAME=VALUE, with no dot in the name")
	}
	if j.Vars == nil {
		j.Vars = map[string]string{}
	}
	j.Vars[name] = value
	return nil
}
