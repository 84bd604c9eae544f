package dial

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"testing"
)

// fake resolves names from a table, and notes what it is asked to dial without ever doing so.
func fake(dialled *[]string) Network {
	names := map[string][]netip.Addr{
		"cloud.test": {netip.MustParseAddr("2001:db8::7"), netip.MustParseAddr("192.0.2.7")},
		"sly.test":   {netip.MustParseAddr("192.0.2.7"), netip.MustParseAddr("169.254.7.7")},
	}
	return Network{
		LookUp: func(_ context.Context, host string) ([]netip.Addr, error) { return names[host], nil },
		Connect: func(_ context.Context, _, address string) (net.Conn, error) {
			*dialled = append(*dialled, address)
			return nil, errors.New("nobody is there")
		},
	}
}

func TestAGuardedNetworkDialsOnlyWhatItHasVetted(t *testing.T) {
	for address, want := range map[string][]string{
		"169.254.7.7:80": nil, "[::ffff:169.254.7.7]:80": nil, "[fe80::7%eth0]:443": nil, "[fd00:ec2::254]:80": nil, "sly.test:443": nil,
		"[64:ff9b::169.254.7.7]:80": nil,
		"127.0.0.1:80":              {"127.0.0.1:80"}, "cloud.test:443": {"[2001:db8::7]:443", "192.0.2.7:443"},
	} {
		var dialled []string
		_, err := fake(&dialled).Guarded().Carry(&http.Transport{}).DialContext(t.Context(), "tcp", address)
		if _, refused := errors.AsType[*LinkLocalError](err); refused != (want == nil) || !slices.Equal(dialled, want) {
			t.Errorf("%s: dialled %q and got %v, want to dial %q", address, dialled, err, want)
		}
	}
}

func TestTheOperatorsOwnAddressesAreNotSecondGuessed(t *testing.T) {
	var dialled []string
	_, _ = fake(&dialled).Carry(&http.Transport{}).DialContext(t.Context(), "tcp", "sly.test:443")
	if !slices.Equal(dialled, []string{"sly.test:443"}) {
		t.Errorf("dialled %q", dialled)
	}
}

func TestAHostForAProxyCannotBeADisguisedAddress(t *testing.T) {
	for host, refused := range map[string]bool{
		"2851997447": true, "0xa9fe0707": true, "169.254.1799": true, "１６９.254.7.７": true, "sly.test": true,
		"cloud.test": false, "only-the-proxy-knows.test": false, "192.0.2.7": false,
	} {
		if err := fake(nil).Guarded().Vet(t.Context(), host); (err != nil) != refused {
			t.Errorf("%s: got %v", host, err)
		}
	}
}
