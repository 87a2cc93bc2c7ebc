package store

import "mintage.dev/mintage/internal/parallel"

// Prefetch reads and decrypts entries on all cores. Whatever goes wrong is left
// for the call that needs the value.
func (tx *Tx) Prefetch(ids []ID) {
	defer tx.guard()()
	if len(ids) < 2 || tx.open() != nil {
		return
	}
	type file struct {
		name           string
		content, plain []byte
	}
	fetched := make([][]file, len(ids))
	_ = parallel.Each(len(ids), func(i int) error {
		if ids[i].check() != nil {
			return nil
		}
		value := valueFile(ids[i])
		names := []string{recordFile(value), value}
		if tx.encrypted() {
			names = append(names, ageFile(value))
		}
		for _, name := range names {
			content, err := tx.files.Read(name)
			if err != nil {
				continue
			}
			f := file{name: name, content: content}
			if content != nil && name == ageFile(value) {
				f.plain, _ = tx.decrypt(name, content)
			}
			fetched[i] = append(fetched[i], f)
		}
		return nil
	})
	for _, files := range fetched {
		for _, f := range files {
			tx.fetched[f.name] = f.content
			if f.plain != nil {
				tx.decrypted[string(f.content)] = f.plain
			}
		}
	}
}
