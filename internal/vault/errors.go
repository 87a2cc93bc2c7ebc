package vault

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/openbao/openbao/api/v2"
)

// The errors that callers tell apart.
var (
	// ErrChanged says that a secret no longer has the version that a write was for.
	ErrChanged = errors.New("the secret has changed")
	// ErrDeleted says that a secret exists, but the version asked for is deleted.
	ErrDeleted = errors.New("deleted")
	// ErrDenied says that the server refused a request, which so had no effect.
	ErrDenied = errors.New("permission denied")

	// ErrTimedOut and ErrUnreachable say that there was no answer.
	ErrTimedOut    = errors.New("timed out")
	ErrUnreachable = errors.New("unreachable")

	errNotVault = errors.New("the answer is not Vault's")
)

// refusal returns the HTTP status in an error, or 0, and what Vault said, on one
// line and without the token or the other secrets.
func (c *Client) refusal(err error, secrets ...string) (status int, said string) {
	answer, ok := errors.AsType[*api.ResponseError](err)
	if !ok {
		return 0, ""
	}
	if answer.RawError || len(answer.Errors) == 0 { // a proxy's page may repeat the request
		return answer.StatusCode, http.StatusText(answer.StatusCode)
	}
	said = strings.Join(answer.Errors, "; ")
	for _, secret := range append(secrets, c.api.Token()) {
		if secret != "" {
			said = strings.ReplaceAll(said, secret, "…")
		}
	}
	return answer.StatusCode, strings.Join(strings.Fields(said), " ")
}

func (c *Client) denied(doing string) error {
	return fmt.Errorf("%w: %s doesn't let %s %s; add that to its policy, or log in again if it has expired", ErrDenied, c.server, c.login.from, doing)
}

// explain names the cause of a failed request. doing is like "read secret/data/db".
func (c *Client) explain(err error, doing string, secrets ...string) error {
	status, said := c.refusal(err, secrets...)
	request, isUnanswered := errors.AsType[*url.Error](err)
	var network net.Error
	switch {
	case err == nil:
		return nil
	case strings.Contains(said, "check-and-set parameter did not match"):
		return ErrChanged
	case strings.Contains(said, "is sealed"):
		return fmt.Errorf("%s is sealed; have it unsealed, and run again", c.server)
	case status == http.StatusForbidden && c.api.Token() == "":
		return fmt.Errorf("%w: there is no token for %s; run \"vault login\", or set VAULT_TOKEN, VAULT_ROLE_ID or VAULT_KUBERNETES_ROLE", ErrDenied, c.server)
	case status == http.StatusForbidden && strings.Contains(said, "invalid token"):
		return fmt.Errorf("%w: %s doesn't know %s, or it has expired; log in again", ErrDenied, c.server, c.login.from)
	case status == http.StatusForbidden:
		return c.denied(doing)
	case status != 0:
		return fmt.Errorf("%s answered %d (%s) when asked to %s", c.server, status, said, doing)
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, context.DeadlineExceeded) || errors.As(err, &network) && network.Timeout():
		return fmt.Errorf("%s %w when asked to %s; check the network, or raise VAULT_CLIENT_TIMEOUT from %s", c.server, ErrTimedOut, doing, c.timeout)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%s has a certificate that is not trusted: %w; name its CA in VAULT_CACERT", c.server, errors.Unwrap(err))
	case isUnanswered:
		return fmt.Errorf("%s is %w: %w; check VAULT_ADDR and the network", c.server, ErrUnreachable, request.Err)
	case strings.Contains(err.Error(), "non-printable"):
		return fmt.Errorf("%s has characters that no token has; copy it again", c.login.from)
	default: // the library's own error may quote the answer
		return fmt.Errorf("%s gave an answer that is cut off or not Vault's when asked to %s; check VAULT_ADDR", c.server, doing)
	}
}
