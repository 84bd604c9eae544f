package cloudtest

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"plumb.dev/plumb/internal/cloud/dial"
)

// LoopbackOnly returns a network that refuses the addresses of a cloud's servers and floating IPs, which are only data
// and may be anyone's on the machine's real network. A network that connects in its own way is returned as it is.
func LoopbackOnly(n dial.Network) dial.Network {
	if n.Connect != nil {
		return n
	}
	n.Connect = func(ctx context.Context, network, address string) (net.Conn, error) {
		if literal, err := netip.ParseAddrPort(address); err == nil && !literal.Addr().IsLoopback() {
			return nil, fmt.Errorf("a test must not dial %s", address)
		}
		return (&net.Dialer{}).DialContext(ctx, network, address)
	}
	return n
}
