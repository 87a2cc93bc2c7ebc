package build

import (
	"slices"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
)

// checkContent refuses the data that the API server would.
func checkContent(o *Object, log *report.Log) {
	unchecked := o.HostMerges || o.Makers[0].Treatment == input.Skipped ||
		slices.ContainsFunc(o.Makers, func(m Maker) bool { return m.SkipValidation })
	if o.Kind == naming.Secret && !unchecked {
		for _, lack := range lacksForType(o) {
			log.Errorf(o.Makers[len(o.Makers)-1].At.Child("type"), "a Secret of type %s needs %s; add it, or set validate: false", o.Content.Type, lack)
		}
	}
	CheckSize(o.ID(), o.Content, o.Makers, log)
}

func lacksForType(o *Object) []string {
	secret := naming.TypedSecret{Type: o.Content.Type, Data: map[string][]byte{}, Annotations: o.Annotations}
	for _, key := range KeysOf(o.Content) {
		// A dummy says nothing of the real value.
		if secret.Data[key], _ = ValueOf(o.Content, key); o.Content.Data[key] == input.DummyValue {
			secret.Data[key] = nil
		}
	}
	for _, m := range o.Makers {
		for _, value := range m.Values {
			if _, kept := secret.Data[value.Key]; kept && value.Provisional {
				secret.Data[value.Key] = nil
			}
		}
	}
	if o.IsLok8s() {
		return secret.LacksForLok8s()
	}
	return secret.Lacks()
}

// CheckSize refuses more data than the API server takes. The error points at the
// largest key, if one of the makers gave it.
func CheckSize(id *input.Identity, content naming.Content, makers []Maker, log *report.Log) {
	total, largest, largestSize := 0, "", -1
	for _, key := range KeysOf(content) {
		value, _ := ValueOf(content, key)
		if total += len(value); len(value) > largestSize {
			largest, largestSize = key, len(value)
		}
	}
	if total <= naming.MaxData {
		return
	}
	at := id.At
	for _, m := range makers {
		for _, value := range m.Values {
			if value.Key == largest {
				at = value.At
			}
		}
	}
	log.Errorf(at, "%s has %d bytes of data, over the API server's limit of 1 MiB; split it (%s is the largest key)", id, total, largest)
}
