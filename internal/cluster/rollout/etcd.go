package rollout

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	upgrade "k8s.io/streaming/pkg/httpstream/spdy"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/sleep"
)

// etcdMember is as etcd's JSON gateway has it.
type etcdMember struct {
	ID       string   `json:"ID"`
	PeerURLs []string `json:"peerURLs"`
	Learner  bool     `json:"isLearner"`
}

func (e etcdMember) is(m Member) bool {
	return slices.Contains(e.PeerURLs, "https://"+net.JoinHostPort(m.Address, "2380"))
}

type etcdReply struct {
	Members []etcdMember `json:"members"`
}

// askEtcd reaches a Node's etcd through the API server, so no port of it need be open to the outside.
func (c *Cluster) askEtcd(ctx context.Context, node, method, path, body string) (reply etcdReply, err error) {
	certificate, key, err := c.etcdCA.Issue(pkix.Name{CommonName: "plumb"}, ownCredentialLifetime)
	if err != nil {
		return reply, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return reply, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(c.etcdCA.Certificate))
	client := &http.Client{Timeout: requestTimeout, Transport: &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}},
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return c.forward(ctx, "etcd-"+node, "2379") },
	}}
	request, err := http.NewRequestWithContext(ctx, method, "https://localhost:2379"+path, strings.NewReader(body))
	if err != nil {
		return reply, err
	}
	response, err := client.Do(request)
	if err != nil {
		return reply, errors.Unwrap(err) // The URL is not where the request went.
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("etcd says %s", strings.TrimSpace(string(text)))
	}
	if err != nil {
		return reply, err
	}
	return reply, json.Unmarshal(text, &reply)
}

// etcdWithout checks that the servers that stay are all healthy voters. It returns etcd's members, and a Node through which to reach etcd.
func (c *Cluster) etcdWithout(ctx context.Context, staying []Member) (members []etcdMember, through string, err error) {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return nil, "", err
	}
	for _, m := range staying {
		node := nodes[m.ServerID]
		if node == nil {
			return nil, "", fmt.Errorf("%s has no Node, so its etcd cannot be asked", m.Name)
		}
		var list etcdReply
		_, err = c.askEtcd(ctx, node.Name, http.MethodGet, "/health", "")
		if err == nil {
			list, err = c.askEtcd(ctx, node.Name, http.MethodPost, "/v3/cluster/member/list", "{}")
		}
		if err != nil {
			return nil, "", fmt.Errorf("the etcd of %s is not healthy: %w", m.Name, err)
		}
		for _, other := range staying {
			if !slices.ContainsFunc(list.Members, func(e etcdMember) bool { return e.is(other) && !e.Learner }) {
				return nil, "", fmt.Errorf("the etcd of %s does not have %s among its voters", m.Name, other.Name)
			}
		}
		members, through = list.Members, node.Name
	}
	return members, through, nil
}

// CheckEtcd returns nil if etcd would have a quorum with only these servers.
func (c *Cluster) CheckEtcd(ctx context.Context, staying []Member) error {
	members, _, err := c.etcdWithout(ctx, staying)
	if err != nil {
		return err
	}
	return checkQuorum(members, len(staying))
}

func checkQuorum(members []etcdMember, staying int) error {
	voters := len(slices.DeleteFunc(slices.Clone(members), func(e etcdMember) bool { return e.Learner }))
	if 2*staying <= voters {
		return fmt.Errorf("etcd has %d voters, and the %d that would be left are no quorum; remove those that have no server, or add servers", voters, staying)
	}
	return nil
}

// etcdChangeTimeout is ample for etcd, which refuses to change its members for some seconds after one has connected or a leader has gone.
const etcdChangeTimeout = 30 * time.Second

// LeaveEtcd removes the servers that are deleted for good from etcd, one at a time, so that its quorum shrinks with it.
func (c *Cluster) LeaveEtcd(ctx context.Context, leaving, staying []Member) error {
	for _, m := range filter(leaving, func(m Member) bool { return m.Role == api.RoleControlPlane }) {
		deadline := time.Now().Add(etcdChangeTimeout)
		for err := c.removeFromEtcd(ctx, m, staying); err != nil; err = c.removeFromEtcd(ctx, m, staying) {
			if time.Now().After(deadline) || sleep.For(ctx, time.Second) != nil {
				return fmt.Errorf("taking %s out of etcd: %w", m.Name, err)
			}
		}
	}
	return nil
}

func (c *Cluster) removeFromEtcd(ctx context.Context, m Member, staying []Member) error {
	members, through, err := c.etcdWithout(ctx, staying)
	if i := slices.IndexFunc(members, func(e etcdMember) bool { return e.is(m) }); i >= 0 {
		_, err = c.askEtcd(ctx, through, http.MethodPost, "/v3/cluster/member/remove", fmt.Sprintf(`{"ID": %q}`, members[i].ID))
	}
	return err
}

// forward connects to a port of a pod in kube-system, as kubectl port-forward does.
func (c *Cluster) forward(ctx context.Context, pod, port string) (net.Conn, error) {
	// The library's own way to upgrade a connection would not try the API's other addresses.
	secure, err := rest.TLSConfigFor(c.config)
	if err != nil {
		return nil, err
	}
	upgrader, err := upgrade.NewRoundTripperWithConfig(upgrade.RoundTripperConfig{UpgradeTransport: &http.Transport{TLSClientConfig: secure, DialContext: c.config.Dial}})
	if err != nil {
		return nil, err
	}
	transport, err := rest.HTTPWrappersForConfig(c.config, upgrader)
	if err != nil {
		return nil, err
	}
	url := c.client.CoreV1().RESTClient().Post().Namespace(metav1.NamespaceSystem).Resource("pods").Name(pod).SubResource("portforward").URL()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url.String(), nil)
	if err != nil {
		return nil, err
	}
	connection, _, err := spdy.NegotiateStreaming(spdy.NewUpgraderForStreaming(upgrader), &http.Client{Transport: transport}, request, portforward.PortForwardProtocolV1Name)
	if err != nil {
		return nil, err
	}

	var stream io.ReadWriter
	for _, streamType := range []string{corev1.StreamTypeError, corev1.StreamTypeData} {
		headers := http.Header{}
		headers.Set(corev1.StreamType, streamType)
		headers.Set(corev1.PortHeader, port)
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		if stream, err = connection.CreateStream(headers); err != nil {
			connection.Close()
			return nil, err
		}
	}
	near, far := net.Pipe()
	for _, way := range [][2]io.ReadWriter{{stream, far}, {far, stream}} {
		go func() {
			_, _ = io.Copy(way[0], way[1]) // The caller sees the connection end.
			far.Close()
			connection.Close()
		}()
	}
	return near, nil
}
