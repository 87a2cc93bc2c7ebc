// Package vault tests the built program against a real Vault on loopback.
package vault
