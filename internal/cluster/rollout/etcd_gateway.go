package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	upgrade "k8s.io/streaming/pkg/httpstream/spdy"
)

// callEtcd reaches the JSON gateway of a Node's etcd through the API server, so no port of it need be open to the
// outside. The caller closes the reply.
func (c *Cluster) callEtcd(ctx context.Context, node, method, path, body string, timeout time.Duration) (io.ReadCloser, error) {
	secure, err := c.etcdCA.ClientTLS("plumb", ownCredentialLifetime)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Timeout: timeout, Transport: &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: secure,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return c.dialEtcd(ctx, node) },
	}}
	request, err := http.NewRequestWithContext(ctx, method, "https://localhost:2379"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // The URL is not where the request went.
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body) // The status is the error.
		return nil, fmt.Errorf("etcd says %s", strings.TrimSpace(string(text)))
	}
	return response.Body, nil
}

func (c *Cluster) askEtcd(ctx context.Context, node, method, path, body string) (reply etcdReply, _ error) {
	text, err := c.callEtcd(ctx, node, method, path, body, requestTimeout)
	if err != nil {
		return reply, err
	}
	defer text.Close()
	err = json.NewDecoder(text).Decode(&reply)
	return reply, err
}

// dialEtcd tries a second time, since an API server drops its connections to the kubelets when it first sees its renewed certificate.
func (c *Cluster) dialEtcd(ctx context.Context, node string) (net.Conn, error) {
	connection, err := c.forward(ctx, "etcd-"+node, "2379")
	if err != nil && ctx.Err() == nil {
		return c.forward(ctx, "etcd-"+node, "2379")
	}
	return connection, err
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
