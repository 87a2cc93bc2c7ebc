package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mintage.dev/mintage/internal/text"
)

const serviceAccountToken = "/var/run/secrets/kubernetes.io/serviceaccount/token"

// login is a token, or the way to get one. With neither, requests go without a
// token, which an agent or proxy may add.
type login struct {
	from  string // for messages
	token string

	mount string // of the auth method
	// credentials returns what the auth method takes, and the secret among it.
	credentials func() (body map[string]any, secret string, err error)
}

// findLogin takes the first of: a token, an AppRole, a Kubernetes role, and the
// file that "vault login" writes.
func findLogin(env environment) (login, error) {
	mount := strings.Trim(env.get("AUTH_MOUNT"), "/")
	switch {
	case env.get("TOKEN") != "":
		return login{from: "the token in VAULT_TOKEN", token: env.get("TOKEN")}, nil
	case env.get("ROLE_ID") != "":
		return login{from: "the AppRole in VAULT_ROLE_ID", mount: cmp.Or(mount, "approle"), credentials: func() (map[string]any, string, error) {
			return map[string]any{"role_id": env.get("ROLE_ID"), "secret_id": env.get("SECRET_ID")}, env.get("SECRET_ID"), nil
		}}, nil
	case env.get("KUBERNETES_ROLE") != "":
		return login{from: "the role in VAULT_KUBERNETES_ROLE", mount: cmp.Or(mount, "kubernetes"), credentials: func() (map[string]any, string, error) {
			jwt, err := readToken(cmp.Or(env.path("KUBERNETES_TOKEN_FILE"), serviceAccountToken))
			if err != nil {
				err = fmt.Errorf("the service account's token can't be read: %w; mount it, or name its file in VAULT_KUBERNETES_TOKEN_FILE", err)
			}
			return map[string]any{"role": env.get("KUBERNETES_ROLE"), "jwt": jwt}, jwt, err
		}}, nil
	case env.get("TOKEN_PATH") == "" && !filepath.IsAbs(env.sys.Home()):
		return login{}, nil
	}
	token, err := readToken(cmp.Or(env.path("TOKEN_PATH"), filepath.Join(env.sys.Home(), ".vault-token")))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return login{}, fmt.Errorf(`the token that "vault login" saved can't be read: %w`, err)
	}
	return login{from: `the token that "vault login" saved`, token: token}, nil
}

// readToken leaves the path out of its error, since a token may have been given in its place.
func readToken(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	token, err := text.Decode(content)
	return strings.TrimSpace(token), err
}

// logIn gets a token, unless there is one that is still good. The caller holds c.mu.
func (c *Client) logIn(ctx context.Context) error {
	if c.login.credentials == nil || time.Now().Before(c.renewAt) {
		return nil
	}
	body, secret, err := c.login.credentials()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	c.api.ClearToken()
	answer, err := c.api.Logical().WriteWithContext(ctx, "auth/"+c.login.mount+"/login", body)
	if status, said := c.refusal(err, secret); status > 0 && status < 500 {
		return fmt.Errorf("%s refuses the login with %s at auth/%s (%s); check the role, its credentials and VAULT_AUTH_MOUNT",
			c.server, c.login.from, c.login.mount, said)
	} else if err != nil {
		return c.explain(err, "log in", secret)
	} else if answer == nil || answer.Auth == nil || answer.Auth.ClientToken == "" {
		return c.explain(errNotVault, "log in")
	}
	const withoutEnd = 24 * time.Hour
	c.api.SetToken(answer.Auth.ClientToken)
	c.renewAt = time.Now().Add(cmp.Or(time.Duration(answer.Auth.LeaseDuration)*time.Second*2/3, withoutEnd))
	return nil
}
