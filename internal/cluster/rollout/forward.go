package rollout

import (
	"context"
	"io"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	upgrade "k8s.io/streaming/pkg/httpstream/spdy"
)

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
