package store

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"mintage.dev/mintage/internal/store/folder"
)

const (
	headerFile = folder.Private + "/header"
	recordsDir = folder.Private + "/records"
	earlierDir = folder.Private + "/earlier"
	sealedDir  = folder.Private + "/sealed"

	valuePrefix = "Secret."
	// Records are JSON, but kpt would take a .json file for a resource.
	recordSuffix    = ".rec"
	ageSuffix       = ".age"
	pinSuffix       = ".sha"
	lok8sCopySuffix = ".enc"
	lok8sAllowFile  = ".bash-allow"

	maxFileName = 255
)

// fit joins a stem and a suffix, and shortens the stem if the name would be too long.
func fit(stem, suffix string) string {
	if len(stem)+len(suffix) > maxFileName {
		stem = stem[:min(len(stem), 180)] + "~" + digest([]byte(stem))[:32]
	}
	return stem + suffix
}

func fullName(id ID) string { return valuePrefix + id.Name + "." + id.Namespace + "." + id.Key }

// valueFile names an entry's value in a plain store. Its other files are named
// after this one.
func valueFile(id ID) string { return fit(fullName(id.Normal()), "") }

// pinFile names the file with the digest of the command that made a value. It
// keeps an empty namespace empty, as lok8s does.
func pinFile(id ID) string { return fit(fullName(id), pinSuffix) }

// recordFile is in lower case, so that names that collide on a disk that ignores
// case are found to collide on every disk.
func recordFile(file string) string {
	return recordsDir + "/" + fit(strings.ToLower(file), recordSuffix)
}

// twinRecordFile is for a value that lok8s has already put beside one whose name
// differs only in case.
func twinRecordFile(file string) string { return recordFile(file + "~" + digest([]byte(file))[:8]) }

func earlierFile(file, serial string) string { return earlierDir + "/" + fit(file, "."+serial) }

func sealedFile(id ID) string {
	return sealedDir + "/" + fit(id.Normal().Namespace+"_"+id.Name, recordSuffix)
}

// ageFile names the encrypted form of a file.
func ageFile(name string) string {
	base := strings.LastIndex(name, "/") + 1
	return name[:base] + fit(name[base:], ageSuffix)
}

func isValueFile(name string) bool { return strings.HasPrefix(name, valuePrefix) }

// guessID reads an ID off a file that has no record, taking all further dots to
// be the key's.
func guessID(file string) (ID, bool) {
	parts := strings.SplitN(file, ".", 4)
	if len(parts) < 4 || !isValueFile(file) {
		return ID{}, false
	}
	id := ID{Name: parts[1], Namespace: parts[2], Key: parts[3]}
	return id, id.Namespace != "" && id.check() == nil
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
