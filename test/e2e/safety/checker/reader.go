package checker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

// item has the attributes that matter in any of the cloud's resources.
type item struct {
	ID, Name    string
	Description *string
	Tags        []string
	Metadata    map[string]string
	Status      string

	// Of a server.
	Flavor struct{ ID string }
	// Of a volume.
	Attachments []struct {
		ServerID string `json:"server_id"`
	}
	// Of a port.
	NetworkID   string `json:"network_id"`
	DeviceID    string `json:"device_id"`
	DeviceOwner string `json:"device_owner"`
	FixedIPs    []struct {
		Address string `json:"ip_address"`
	} `json:"fixed_ips"`
	Groups groupIDs `json:"security_groups"`
	Pairs  []struct {
		Address string `json:"ip_address"`
	} `json:"allowed_address_pairs"`
	PortSecurity *bool `json:"port_security_enabled"`
	// Of a floating IP.
	FloatingAddress string `json:"floating_ip_address"`
	PortID          string `json:"port_id"`
	// Of a subnet.
	NameServers []string `json:"dns_nameservers"`
	// Of a security group.
	Rules []rule `json:"security_group_rules"`
	// Of a load balancer and its parts.
	VIPPortID     string `json:"vip_port_id"`
	LoadBalancers []struct{ ID string }
	Protocol      string
	Port          int      `json:"protocol_port"`
	AllowedCIDRs  []string `json:"allowed_cidrs"`
	PoolID        string   `json:"default_pool_id"`
	Address       string
}

// groupIDs are a port's groups. A server has objects under the same key, which are skipped.
type groupIDs []string

func (g *groupIDs) UnmarshalJSON(data []byte) error {
	if bytes.ContainsRune(data, '{') {
		return nil
	}
	return json.Unmarshal(data, (*[]string)(g))
}

type rule struct {
	Direction, Ethertype, Protocol string
	Min                            int    `json:"port_range_min"`
	Max                            int    `json:"port_range_max"`
	Prefix                         string `json:"remote_ip_prefix"`
	RemoteGroup                    string `json:"remote_group_id"`
	Description                    *string
}

// reach says which services may have changed since the last read.
type reach func(path string) bool

func everything(string) bool { return true }

// reachOf returns the services that a write can change at once. Neutron and Cinder call no other service, and
// Octavia calls only Neutron. Whatever comes later is seen when the clock has moved.
func reachOf(write string) reach {
	service, _, _ := strings.Cut(strings.TrimPrefix(write, "/"), "/")
	switch service {
	case "network", "volume":
		return func(path string) bool { return strings.HasPrefix(path, "/"+service+"/") }
	case "load-balancer":
		return func(path string) bool {
			return strings.HasPrefix(path, "/load-balancer/") || strings.HasPrefix(path, "/network/")
		}
	default:
		return everything
	}
}

// reader lists the project. It remembers each reply, since decoding costs more than all else.
type reader struct {
	sandbox                 http.Handler
	token, projectID, owner string

	changed reach
	replies map[string]reply
	err     error
}

type reply struct {
	body  []byte
	items []item
}

func newReader(sandbox http.Handler, token, projectID, owner string) *reader {
	return &reader{sandbox: sandbox, token: token, projectID: projectID, owner: owner, replies: map[string]reply{}}
}

// list returns the collection under key in the reply to a GET.
func (r *reader) list(path, key string) []item {
	known, isKnown := r.replies[path]
	if isKnown && !r.changed(path) {
		return known.items
	}
	request, err := http.NewRequest(http.MethodGet, "http://cloud.test"+path, http.NoBody)
	if err != nil {
		r.err = err
		return nil
	}
	request.Header.Set("X-Auth-Token", r.token)
	response := httptest.NewRecorder()
	r.sandbox.ServeHTTP(response, request)
	body := response.Body.Bytes()
	if bytes.Equal(body, known.body) {
		return known.items
	}
	var collections map[string][]item
	if err := json.Unmarshal(body, &collections); err != nil || collections[key] == nil {
		r.err = fmt.Errorf("GET %s: %d %s", path, response.Code, body)
		return nil
	}
	r.replies[path] = reply{body, collections[key]}
	return collections[key]
}

func (r *reader) neutron(collection string) []item {
	return r.list("/network/v2.0/"+collection, strings.ReplaceAll(collection, "-", "_"))
}

func (r *reader) octavia(path, key string) []item {
	return r.list("/load-balancer/v2/lbaas/"+path, key)
}
