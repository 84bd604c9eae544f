package rollout

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
)

// Cluster is a cluster's side in Kubernetes.
type Cluster struct {
	config     *rest.Config
	httpClient *http.Client
	client     kubernetes.Interface
	etcdCA     store.Authority
}

// requestTimeout keeps a server that has gone silent from holding a command up.
const requestTimeout = 30 * time.Second

// Connect makes no request yet.
func Connect(config *rest.Config, keys store.Keys) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.Timeout, config.QPS, config.WarningHandler = requestTimeout, -1, rest.NoWarnings{}
	// One HTTP/2 connection would go on to a deleted server for most of a minute.
	config.NextProtos = []string{"http/1.1"}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	client, err := kubernetes.NewForConfigAndClient(config, httpClient)
	return &Cluster{config, httpClient, client, keys.EtcdCA}, err
}

// Client returns the client of the cluster's API.
func (c *Cluster) Client() kubernetes.Interface { return c.client }

// Close ends the idle connections.
func (c *Cluster) Close() { utilnet.CloseIdleConnectionsFor(c.httpClient.Transport) }

// Nodes holds a cluster's Nodes by the ids of their servers.
type Nodes map[string]*corev1.Node

// Nodes reads them.
func (c *Cluster) Nodes(ctx context.Context) (Nodes, error) {
	list, err := c.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err // The rest has a port that differs at each try.
	}
	if err != nil {
		return nil, fmt.Errorf("the cluster's API does not answer: %w", err)
	}
	nodes := Nodes{}
	for i, node := range list.Items {
		if id := node.Spec.ProviderID; id != "" {
			nodes[id[strings.LastIndex(id, "/")+1:]] = &list.Items[i]
		}
	}
	return nodes, nil
}

// needsUpdate on a Node asks for its server to be replaced.
var needsUpdate = []string{"plumb.dev/needs-update", "kops.k8s.io/needs-update"}

// Annotate adds to the members' reasons those that their Nodes give.
func (n Nodes) Annotate(groups []Group) {
	for _, g := range groups {
		for i, m := range g.Members {
			for _, annotation := range needsUpdate {
				if node := n[m.ServerID]; node != nil && metav1.HasAnnotation(node.ObjectMeta, annotation) {
					g.Members[i].Outdated = append(g.Members[i].Outdated, "the annotation "+annotation)
				}
			}
		}
	}
}

// ownCredentialLifetime is how long a command's own credentials last. They never leave its memory.
const ownCredentialLifetime = 7 * 24 * time.Hour

// ErrNoAddress is for a cluster that has not been built.
var ErrNoAddress = errors.New("the cluster's API has no address yet; run plumb update cluster --yes")

// Config logs in to a cluster at the first of its URLs that answers, since any of its servers may be the one that is being replaced.
func Config(cluster string, keys store.Keys, urls []string, network dial.Network) (*rest.Config, error) {
	if len(urls) == 0 {
		return nil, ErrNoAddress
	}
	certificate, key, err := bootstrap.Administrator(keys.CA, "plumb", ownCredentialLifetime)
	return &rest.Config{Host: urls[0], Dial: dialAny(urls, network), TLSClientConfig: rest.TLSClientConfig{
		ServerName: bootstrap.APIName(cluster), CAData: []byte(keys.CA.Certificate), CertData: certificate, KeyData: key,
	}}, err
}

func dialAny(urls []string, through dial.Network) func(ctx context.Context, network, address string) (net.Conn, error) {
	connect := through.Connect
	if connect == nil {
		connect = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	}
	return func(ctx context.Context, network, first string) (net.Conn, error) {
		conn, err := connect(ctx, network, first)
		// An address that is not the first URL's is a proxy's.
		for i := 1; err != nil && i < len(urls) && "https://"+first == urls[0]; i++ {
			conn, err = connect(ctx, network, urls[i][len("https://"):])
		}
		return conn, err
	}
}
