// Package sealing tests SOPS files, SealedSecrets and age keys against the
// real sops, kubeseal and age.
package sealing
