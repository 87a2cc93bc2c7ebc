package naming

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The API server's limits.
const (
	// MaxName is the length of an object's name.
	MaxName = 253
	// SuffixLength is what a dash and a hash add to a name.
	SuffixLength = 1 + hashLength
	// MaxPlainName is the length of a name that still has room for its suffix.
	MaxPlainName = MaxName - SuffixLength
	// MaxLabel is the length of a namespace, of a label's value (and so of a
	// Job's name), and of what follows the slash in a label's or annotation's key.
	MaxLabel = 63
	// MaxKey is the length of a data key.
	MaxKey = 253
	// MaxData is the size of an object's decoded values together.
	MaxData = 1 << 20
	// MaxAnnotations is the size of an object's annotations, keys and values together.
	MaxAnnotations = 256 << 10
)

// No error here repeats its input: what stands where a key belongs may be a
// line of a secret file.

// CheckName reports why the API server would refuse a ConfigMap's or Secret's name.
func CheckName(name string) error {
	return check("name", name, MaxName, content.IsDNS1123Subdomain,
		"lower-case letters, digits, '-' and '.', with a letter or digit at each end and on both sides of a dot")
}

// CheckNamespace reports why the API server would refuse a namespace's name.
func CheckNamespace(namespace string) error {
	return check("namespace", namespace, MaxLabel, content.IsDNS1123Label,
		"lower-case letters, digits and '-', with a letter or digit at each end")
}

// CheckKey reports why the API server would refuse a data key.
func CheckKey(key string) error {
	if key == "." || strings.HasPrefix(key, "..") {
		return errors.New("the key is '.' or starts with '..'; choose another")
	}
	return check("key", key, MaxKey, validation.IsConfigMapKey, "only letters, digits, '-', '_' and '.'")
}

// CheckLabel reports why the API server would refuse a label.
func CheckLabel(key, value string) error {
	if err := checkQualified("label key", key); err != nil || value == "" {
		return err
	}
	return checkSegment("label value", value)
}

// CheckAnnotationKey reports why the API server would refuse an annotation's key.
func CheckAnnotationKey(key string) error {
	// Unlike a label's, an annotation's prefix may have capitals.
	return checkQualified("annotation key", strings.ToLower(key))
}

func checkQualified(what, key string) error {
	prefix, name, found := strings.Cut(key, "/")
	if !found {
		return checkSegment(what, key)
	}
	if CheckName(prefix) != nil {
		return fmt.Errorf("the %s has a bad prefix; put a lower-case domain name, such as example.com, before the slash", what)
	}
	return checkSegment(what+" after the slash", name)
}

func checkSegment(what, s string) error {
	return check(what, s, MaxLabel, content.IsLabelValue, "letters, digits, '-', '_' and '.', with a letter or digit at each end")
}

// check words the verdict of one of apimachinery's rules, whose own messages are
// regular expressions.
func check(what, s string, limit int, faults func(string) []string, allowed string) error {
	switch {
	case s == "":
		return fmt.Errorf("the %s is empty; give it at least one character", what)
	case len(s) > limit:
		return fmt.Errorf("the %s has %d characters; shorten it to %d", what, len(s), limit)
	case len(faults(s)) > 0:
		return fmt.Errorf("the %s is not valid; use %s", what, allowed)
	}
	return nil
}
