package dial

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestAWriteIsNotSentIfTheLeaseRunsOutWhileConnecting(t *testing.T) {
	var received atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Add(1) }))
	defer server.Close()

	var expired atomic.Bool
	n := Network{
		Connect: func(ctx context.Context, network, address string) (net.Conn, error) {
			expired.Store(true)
			return new(net.Dialer).DialContext(ctx, network, address)
		},
		CheckWrite: func() error {
			if expired.Load() {
				return errors.New("expired")
			}
			return nil
		},
	}
	client := http.Client{Transport: n.Carry(&http.Transport{})}
	err := n.Write(t.Context(), func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodDelete, server.URL, nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
	if _, refused := errors.AsType[*WriteRefusedError](err); !refused || received.Load() != 0 {
		t.Errorf("got the error %v and %d requests, want a refusal and none", err, received.Load())
	}
}
