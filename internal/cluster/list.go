package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
)

const (
	pageSize = "500"
	// maxExpiries bounds the retries of a list that is slower than etcd's compaction.
	maxExpiries = 5
)

// Query selects objects of one kind.
type Query struct {
	Kind Kind
	// Namespace is empty for all of them.
	Namespace      string
	Labels, Fields string
	Detail         Detail
}

// List visits the objects that a query selects, holding one in memory at a
// time. It may visit an object twice.
func (c *Client) List(ctx context.Context, q Query, visit func(*Object)) error {
	token, expiries := "", 0
	for {
		next, err := c.listPage(ctx, q, token, visit)
		var refusal apierrors.APIStatus
		switch {
		case errors.As(err, &refusal) && refusal.Status().Code == http.StatusGone && expiries < maxExpiries:
			// The snapshot is gone. The server may offer to go on in a newer one; if not, start over.
			expiries++
			token = refusal.Status().Continue
		case err != nil:
			return Withhold(q.Kind, err)
		case next == "":
			return nil
		default:
			token = next
		}
	}
}

func (c *Client) listPage(ctx context.Context, q Query, token string, visit func(*Object)) (next string, err error) {
	request := c.request(http.MethodGet, q.Kind, q.Namespace).Param("limit", pageSize)
	for name, value := range map[string]string{"continue": token, "labelSelector": q.Labels, "fieldSelector": q.Fields} {
		if value != "" {
			request.Param(name, value)
		}
	}
	if q.Detail == MetadataOnly {
		request.SetHeader("Accept", acceptAs("PartialObjectMetadataList"))
	}
	body, err := request.Stream(ctx)
	if err != nil {
		return "", err
	}
	defer body.Close()
	next, ok := readPage(body, func(fields map[string]any) { visit(newObject(q.Kind, fields)) })
	if !ok {
		return "", errUnreadable
	}
	return next, nil
}

// readPage streams the items of one list, and returns its continue token.
// ok is false unless the list is complete, so that a broken answer never counts as an empty list.
func readPage(r io.Reader, visit func(map[string]any)) (next string, ok bool) {
	decoder := kjson.NewDecoderCaseSensitivePreserveInts(r)
	if start, _ := decoder.Token(); !isDelimiter(start, "{") {
		return "", false
	}
	var meta metav1.ListMeta
	for decoder.More() {
		key, err := decoder.Token()
		switch {
		case err != nil:
		case key == "items":
			err, ok = readItems(decoder, visit), true
		case key == "metadata":
			err = decoder.Decode(&meta)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return "", false
		}
	}
	end, _ := decoder.Token()
	return meta.Continue, ok && isDelimiter(end, "}")
}

func readItems(decoder kjson.Decoder, visit func(map[string]any)) error {
	start, err := decoder.Token()
	if err != nil || start == nil {
		return err
	}
	if !isDelimiter(start, "[") {
		return errUnreadable
	}
	for decoder.More() {
		fields := map[string]any{}
		if decoder.Decode(&fields) != nil || fields == nil {
			return errUnreadable
		}
		visit(fields)
	}
	_, err = decoder.Token()
	return err
}

func isDelimiter(token json.Token, want string) bool {
	delimiter, ok := token.(interface{ String() string })
	return ok && delimiter.String() == want
}
