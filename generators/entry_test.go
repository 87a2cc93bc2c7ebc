package generators

import (
	"reflect"
	"testing"

	"mintage.dev/mintage/internal/spec"
)

func TestEverySourceIsImplemented(t *testing.T) {
	for field := range reflect.TypeFor[spec.Sources]().Fields() {
		if implementations[reflect.PointerTo(field.Type.Elem())] == nil {
			t.Errorf("no file calls implement for %s", field.Name)
		}
	}
}
