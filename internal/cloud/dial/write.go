package dial

import (
	"context"
	"net/http/httptrace"
	"sync/atomic"
)

// WriteRefusedError says that Network.CheckWrite stopped a request before any of it was sent.
type WriteRefusedError struct{ Reason error }

func (e *WriteRefusedError) Error() string { return e.Reason.Error() }

// Write calls send, which must make one HTTP request with the context that it is given, if CheckWrite allows it.
// It checks again once the request has a connection, because connecting can take longer than a Lease lasts.
func (n Network) Write(ctx context.Context, send func(context.Context) error) error {
	if n.CheckWrite == nil {
		return send(ctx)
	}
	if err := n.CheckWrite(); err != nil {
		return &WriteRefusedError{err}
	}
	// The transport may try several connections. Only the last one says whether the request left.
	var refusal atomic.Pointer[WriteRefusedError]
	err := send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		refusal.Store(nil)
		if err := n.CheckWrite(); err != nil {
			refusal.Store(&WriteRefusedError{err})
			info.Conn.Close()
		}
	}}))
	if refused := refusal.Load(); refused != nil && err != nil {
		return refused
	}
	return err
}
