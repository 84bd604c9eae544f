package client

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
)

func TestNoWriteOrRetryIsSentWithoutTheLease(t *testing.T) {
	var expired atomic.Bool
	c := newCloud(t, inTurn(func(w http.ResponseWriter, r *http.Request) {
		expired.Store(true)
		answer(http.StatusTooManyRequests, "")(w, r)
	}, answer(http.StatusOK, `{"port":{"id":"p"}}`)))
	s := connect(t, c.config(), Options{Network: dial.Network{CheckWrite: func() error {
		if expired.Load() {
			return errors.New("the Lease has expired")
		}
		return nil
	}}})

	wantError(t, s.Network.Delete(t.Context(), "ports/p"), engine.Transient, "the Lease has expired")
	wantError(t, s.Image.Upload(t.Context(), "images/i/file", strings.NewReader("data")), engine.Transient, "the Lease has expired")
	wantEqual(t, "requests", c.calls.Load(), 1)

	_, err := Get[thing](t.Context(), s.Network, "ports/p", "port")
	must(t, err)
}
