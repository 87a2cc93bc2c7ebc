package generators

import (
	"errors"
	"fmt"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

const envSource = "env"

func init() { implement(envEntry) }

func envEntry(e *spec.Env) entry {
	return entry{minted: e.Passwd != nil, outside: true, dictates: "$" + e.Var, resolve: func(t *task) error {
		found, err := resolveEnv(t, *e)
		switch {
		case err == nil:
			t.emit(e.Key, valueOf(found))
			return nil
		case !errors.Is(err, store.ErrMissing):
			return err
		case e.Optional:
			return nil
		default:
			return errUnset(t, *e)
		}
	}}
}

// resolveEnv returns store.ErrMissing if nothing gives a value.
func resolveEnv(t *task, e spec.Env) (store.Value, error) {
	variable, set := t.Sys.LookupInput(e.Var)
	read := envReader(t, e)
	t.minted = e.Passwd != nil && !set
	isKept := !t.Storeless || !t.owner.Lok8s
	if (e.Update || !isKept) && !t.minted {
		if read == nil {
			return store.Value{}, store.ErrMissing
		}
		present, _ := read() // only minting can fail
		if !isKept {
			return store.Value{Bytes: present}, nil
		}
		return t.update(e.Key, envSource, present)
	}

	request := store.Request{Source: envSource, AllowEmpty: true}
	if t.minted {
		request.Source = "passwd"
	}
	found, err := t.obtain(e.Key, request, read)
	switch {
	case err != nil:
	case set && variable != string(found.Bytes):
		t.warnf("the variable %s differs from the stored value of %s, which stays; to store the variable's value instead, set update: true, or %s", e.Var, found.ID, t.howToRotate(found.ID))
	case t.minted && len(found.Bytes) == 0 && found.Source != envSource:
		err = t.damaged(found.ID, errors.New("is empty"))
	case t.minted && found.Source == "passwd" && !e.Update:
		err = t.checkPassword(found, *e.Passwd)
	}
	return found, err
}

// envReader returns a function that gives the variable, or else its default or
// a new password. It is nil if there is none of these.
func envReader(t *task, e spec.Env) func() ([]byte, error) {
	variable, set := t.Sys.LookupInput(e.Var)
	switch {
	case set:
		return func() ([]byte, error) { return []byte(variable), nil }
	case e.Default != nil:
		return func() ([]byte, error) { return []byte(*e.Default), nil }
	case e.Passwd != nil:
		return func() ([]byte, error) { return mint.Password(t.Sys.Rand, *e.Passwd) }
	default:
		return nil
	}
}

func errUnset(t *task, e spec.Env) error {
	if t.Sys.InImage() {
		return fmt.Errorf("the variable %s is not set; pass it to the container (`kpt fn render` can't), or give one of optional, default and passwd", e.Var)
	}
	return fmt.Errorf("the variable %s is not set; set it, or give one of optional, default and passwd", e.Var)
}
