package naming

import (
	"encoding/json"
)

// TypedSecret is what the API server looks at to check a Secret's type.
type TypedSecret struct {
	Type string
	// Data has every key. A value that is not known is nil.
	Data        map[string][]byte
	Annotations map[string]string
}

// Lacks lists what the API server would miss in the Secret, each as the end of
// the sentence "A Secret of this type needs".
func (s TypedSecret) Lacks() []string {
	switch s.Type {
	case "kubernetes.io/basic-auth":
		if len(s.missing("username", "password")) == 2 {
			return []string{"the key username or password"}
		}
	case "kubernetes.io/service-account-token":
		if name := "kubernetes.io/service-account.name"; s.Annotations[name] == "" {
			return []string{"the annotation " + name}
		}
	case "kubernetes.io/ssh-auth":
		if value := s.Data["ssh-privatekey"]; value != nil && len(value) == 0 {
			return []string{"a value in the key ssh-privatekey"}
		}
	case "kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg":
		key := s.requiredKeys()[0]
		if value := s.Data[key]; value != nil && json.Unmarshal(value, new(map[string]any)) != nil {
			return []string{"a JSON object in the key " + key}
		}
	}
	return s.missing(s.requiredKeys()...)
}

// LacksForLok8s is Lacks by the rules of lok8s's plugin, which looks only at the
// keys, and wants both of basic-auth's.
func (s TypedSecret) LacksForLok8s() []string {
	if s.Type == "kubernetes.io/basic-auth" {
		return s.missing("username", "password")
	}
	return s.missing(s.requiredKeys()...)
}

func (s TypedSecret) requiredKeys() []string {
	switch s.Type {
	case "kubernetes.io/tls":
		return []string{"tls.crt", "tls.key"}
	case "kubernetes.io/dockerconfigjson":
		return []string{".dockerconfigjson"}
	case "kubernetes.io/dockercfg":
		return []string{".dockercfg"}
	case "kubernetes.io/ssh-auth":
		return []string{"ssh-privatekey"}
	}
	return nil
}

func (s TypedSecret) missing(keys ...string) (lacks []string) {
	for _, key := range keys {
		if _, ok := s.Data[key]; !ok {
			lacks = append(lacks, "the key "+key)
		}
	}
	return lacks
}
