package vault

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Fields are the data of a secret. Other programs may store any JSON in them.
type Fields map[string]json.RawMessage

// Text returns a field that is a string, and any other as its JSON. It returns
// nil only if there is no such field.
func (f Fields) Text(name string) []byte {
	var text string
	if raw, ok := f[name]; !ok || json.Unmarshal(raw, &text) != nil {
		return raw
	}
	return append([]byte{}, text...)
}

// Secret is one version of a KV secret. Version 0 is a secret that doesn't exist.
type Secret struct {
	Fields  Fields
	Version int
}

// Read returns a version of the secret at MOUNT/PATH, or for 0 the newest.
func (c *Client) Read(ctx context.Context, path string, version int) (Secret, error) {
	var data struct {
		Data     Fields
		Metadata struct {
			Version   int
			Destroyed bool
		}
	}
	query := url.Values{}
	if version > 0 {
		query.Set("version", strconv.Itoa(version))
	}
	found, err := c.get(ctx, "data", path, query, &data)
	switch about := data.Metadata; {
	case err != nil:
		return Secret{}, err
	case about.Destroyed:
		return Secret{}, fmt.Errorf("version %d of %s is %w for good (destroyed); go back to an earlier one with \"vault kv rollback -version=N %[2]s\", "+
			"or to start anew run \"vault kv metadata delete %[2]s\"", about.Version, path, ErrDeleted)
	case !found && about.Version > 0:
		return Secret{}, fmt.Errorf("%s is soft-%w; bring it back with \"vault kv undelete -versions=%d %[1]s\", "+
			"or to start anew run \"vault kv metadata delete %[1]s\"", path, ErrDeleted, about.Version)
	case found && about.Version == 0:
		return Secret{}, c.explain(errNotVault, "read "+path)
	}
	return Secret{data.Data, data.Metadata.Version}, nil
}

// Write replaces the secret that has the given version, or returns ErrChanged.
func (c *Client) Write(ctx context.Context, path string, s Secret) error {
	return c.call(ctx, "write", "data", path, func(ctx context.Context, route string) error {
		answer, err := c.api.Logical().WriteWithContext(ctx, route, map[string]any{"data": s.Fields, "options": map[string]int{"cas": s.Version}})
		if err == nil && (answer == nil || answer.Data["version"] == nil) {
			return errNotVault
		}
		return err
	})
}

// CheckWrites returns ErrDenied if the token's policies forbid writing one of these
// secrets, which are given by path. If Vault won't say, it returns nil.
func (c *Client) CheckWrites(ctx context.Context, secrets map[string]Secret) error {
	const pathsPerRequest = 500
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(secrets)), pathsPerRequest) {
		mount, err := c.mountOf(ctx, paths[0])
		if err != nil {
			return err
		}
		routes := make([]string, len(paths))
		for i, path := range paths {
			routes[i] = mount + "data/" + strings.TrimPrefix(path, mount)
		}
		briefly, cancel := context.WithTimeout(ctx, c.timeout)
		answer, err := c.api.Logical().WriteWithContext(briefly, "sys/capabilities-self", map[string]any{"paths": routes})
		if cancel(); err != nil || answer == nil {
			return nil //nolint:nilerr // a token without the default policy may not ask
		}
		for i, route := range routes {
			needed := "update"
			if secrets[paths[i]].Version == 0 {
				needed = "create"
			}
			if granted, ok := answer.Data[route].([]any); ok && !slices.Contains(granted, any(needed)) && !slices.Contains(granted, "root") {
				return c.denied(needed + " " + route)
			}
		}
	}
	return nil
}

// List returns the names directly under a path. Those of folders end in a slash.
func (c *Client) List(ctx context.Context, path string) ([]string, error) {
	var data struct{ Keys []string }
	_, err := c.get(ctx, "metadata", path, url.Values{"list": {"true"}}, &data)
	return data.Keys, err
}

// Delete removes a secret with all its versions.
func (c *Client) Delete(ctx context.Context, path string) error {
	return c.call(ctx, "delete", "metadata", path, func(ctx context.Context, route string) error {
		_, err := c.api.Logical().DeleteWithContext(ctx, route)
		return err
	})
}

// DestroyEarlier destroys all versions of a secret but the newest.
func (c *Client) DestroyEarlier(ctx context.Context, path string) error {
	var data struct {
		Current  int `json:"current_version"`
		Versions map[int]struct{ Destroyed bool }
	}
	_, err := c.get(ctx, "metadata", path, nil, &data)
	var versions []int
	for number, version := range data.Versions {
		if number < data.Current && !version.Destroyed {
			versions = append(versions, number)
		}
	}
	if err != nil || len(versions) == 0 {
		return err
	}
	return c.call(ctx, "write", "destroy", path, func(ctx context.Context, route string) error {
		_, err := c.api.Logical().WriteWithContext(ctx, route, map[string]any{"versions": versions})
		return err
	})
}

func (c *Client) get(ctx context.Context, section, path string, query url.Values, data any) (found bool, err error) {
	verb := "read"
	if query.Has("list") {
		verb = "list"
	}
	err = c.call(ctx, verb, section, path, func(ctx context.Context, route string) (err error) {
		found, err = c.fetch(ctx, route, query, data)
		return err
	})
	return found, err
}

// fetch decodes the data of an answer. Only the KV engine's own 404 means "not
// found": that of a proxy, or for a mount that is gone, is an error.
func (c *Client) fetch(ctx context.Context, route string, query url.Values, data any) (found bool, err error) {
	response, err := c.api.Logical().ReadRawWithDataWithContext(ctx, route, query)
	if response == nil {
		return false, err
	}
	defer response.Body.Close()
	var answer struct {
		Errors []string
		Data   json.RawMessage
	}
	decodeErr := json.NewDecoder(response.Body).Decode(&answer)
	hasData := decodeErr == nil && strings.HasPrefix(string(answer.Data), "{") && json.Unmarshal(answer.Data, data) == nil
	switch {
	case response.StatusCode == http.StatusNotFound && len(answer.Errors) == 0 && (hasData || answer.Errors != nil):
		return false, nil
	case err != nil:
		return false, err
	case !hasData:
		return false, cmp.Or(decodeErr, errNotVault)
	}
	return true, nil
}

// call makes a request to MOUNT/section/PATH, and explains its error.
func (c *Client) call(ctx context.Context, verb, section, path string, request func(ctx context.Context, route string) error) error {
	mount, err := c.mountOf(ctx, path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	route := mount + section + "/" + strings.TrimPrefix(path, mount)
	return c.explain(request(ctx, route), verb+" "+route)
}

// mountOf logs in, and asks which mount a path is in, as "vault kv" does.
func (c *Client) mountOf(ctx context.Context, path string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.logIn(ctx); err != nil {
		return "", err
	}
	for _, mount := range c.mounts {
		if strings.HasPrefix(path, mount) {
			return mount, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var mount struct {
		Path, Type string
		Options    struct{ Version string }
	}
	found, err := c.fetch(ctx, "sys/internal/ui/mounts/"+path, nil, &mount)
	first, _, _ := strings.Cut(path, "/")
	switch _, said := c.refusal(err); {
	case strings.Contains(said, "preflight capability check") || err == nil && !found:
		return "", fmt.Errorf("%s has no mount %s/, or permission to use it is denied to %s; \"vault secrets list\" shows the mounts, "+
			"and VAULT_NAMESPACE chooses a namespace", c.server, first, c.login.from)
	case err != nil:
		return "", c.explain(err, "use the mount "+first+"/")
	case mount.Type != "kv" || mount.Options.Version != "2":
		return "", fmt.Errorf("the mount %s of %s is not KV version 2; name one that is, or create one with \"vault secrets enable -version=2 kv\"", mount.Path, c.server)
	case !strings.HasPrefix(path, mount.Path):
		return "", fmt.Errorf("%s is no path inside the mount %s; write MOUNT/PATH, and give a namespace in VAULT_NAMESPACE", path, mount.Path)
	}
	c.mounts = append(c.mounts, mount.Path)
	return mount.Path, nil
}
