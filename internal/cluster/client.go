package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"mintage.dev/mintage/internal/naming"
)

const fieldManager = "mintage-gc"

// Detail says how much of an object is fetched.
type Detail bool

// The two levels of detail.
const (
	Whole        Detail = true
	MetadataOnly Detail = false
)

// errUnreadable stands in for a decoder's error, which may quote a Secret.
var errUnreadable = errors.New("the API server's answer broke off or is not JSON")

// Client talks to one API server. Its errors never quote a Secret.
type Client struct {
	rest      *rest.RESTClient
	discovery *discovery.DiscoveryClient
	progress  io.Writer
}

// Connect makes a client, without any request yet. Long walks report to
// progress, a terminal, unless it is nil.
func Connect(config *rest.Config, progress io.Writer) (*Client, error) {
	config = dynamic.ConfigFor(config)
	// The server's own fairness rules suffice; client-go's limit makes bulk work crawl.
	config.QPS, config.RateLimiter = -1, nil
	// Listing every kind would earn a warning for each deprecated one.
	config.WarningHandler, config.WarningHandlerWithContext = nil, rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &Client{progress: progress}
	if c.rest, err = rest.UnversionedRESTClientForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	return c, nil
}

// Get fetches one object.
func (c *Client) Get(ctx context.Context, kind Kind, id ID, detail Detail) (*Object, error) {
	request := c.request(http.MethodGet, kind, id.Namespace).Name(id.Name)
	if detail == MetadataOnly {
		request.SetHeader("Accept", acceptAs("PartialObjectMetadata"))
	}
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, Withhold(kind, err)
	}
	body, _ := result.Raw()
	var fields map[string]any
	if utiljson.Unmarshal(body, &fields) != nil || fields == nil {
		return nil, errUnreadable
	}
	return newObject(kind, fields), nil
}

// GetConfig fetches a ConfigMap or Secret. It returns nil if there is none, as
// there never is under a name that the server would refuse.
func (c *Client) GetConfig(ctx context.Context, id ID, detail Detail) (*Object, error) {
	if naming.CheckName(id.Name) != nil || naming.CheckNamespace(id.Namespace) != nil {
		return nil, nil
	}
	object, err := c.Get(ctx, ConfigKind(id.Kind), id, detail)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// Create makes an object.
func (c *Client) Create(ctx context.Context, object *Object) error {
	request := c.request(http.MethodPost, object.Kind, object.GetNamespace()).Param("fieldManager", fieldManager)
	return send(ctx, object.Kind, request, object.Object)
}

// Delete removes an object if it is still exactly the one that was seen.
func (c *Client) Delete(ctx context.Context, object *Object) error {
	uid, version := object.GetUID(), object.GetResourceVersion()
	request := c.request(http.MethodDelete, object.Kind, object.GetNamespace()).Name(object.GetName())
	return send(ctx, object.Kind, request, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &uid, ResourceVersion: &version},
	})
}

// MetadataPatch is a change to an object's own metadata, which never causes a rollout.
type MetadataPatch struct {
	// ResourceVersion, if set, is a precondition.
	ResourceVersion string `json:"resourceVersion,omitempty"`
	// Annotations are set, or removed where the value is nil.
	Annotations     map[string]*string          `json:"annotations,omitempty"`
	OwnerReferences []metav1.OwnerReference     `json:"ownerReferences,omitempty"`
	ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
}

// Patch changes an object's metadata.
func (c *Client) Patch(ctx context.Context, kind Kind, id ID, patch MetadataPatch) error {
	request := c.request(http.MethodPatch, kind, id.Namespace).Name(id.Name).
		Param("fieldManager", fieldManager).SetHeader("Content-Type", string(types.MergePatchType))
	return send(ctx, kind, request, map[string]MetadataPatch{"metadata": patch})
}

func (c *Client) request(verb string, kind Kind, namespace string) *rest.Request {
	prefix := []string{"apis", kind.Group, kind.Version}
	if kind.Group == "" {
		prefix = []string{"api", kind.Version}
	}
	return c.rest.Verb(verb).AbsPath(prefix...).
		NamespaceIfScoped(namespace, kind.Namespaced && namespace != "").Resource(kind.Resource).
		SetHeader("Accept", "application/json").SetHeader("Content-Type", "application/json")
}

func send(ctx context.Context, kind Kind, request *rest.Request, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return Withhold(kind, request.Body(encoded).Do(ctx).Error())
}

func acceptAs(kind string) string {
	return "application/json;as=" + kind + ";g=meta.k8s.io;v=v1,application/json"
}

// Withhold drops the server's words about a Secret: an admission policy may
// quote the object that it refuses.
func Withhold(kind Kind, err error) error {
	var refusal apierrors.APIStatus
	if kind != ConfigKind(Secret) || !errors.As(err, &refusal) {
		return err
	}
	status := refusal.Status()
	status.Details = nil
	status.Message = fmt.Sprintf("the API server answered %d %s", status.Code, http.StatusText(int(status.Code)))
	return &apierrors.StatusError{ErrStatus: status}
}
