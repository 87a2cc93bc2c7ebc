// Package certs tests certificates, key stores and the replacement of a CA against
// the real openssl and keytool.
package certs
