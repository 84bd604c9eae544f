package openstack_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

const (
	findImage    = `GET image/images => 200 {"images": [{"id": "?image"}]}` + "\n"
	createServer = `POST compute/servers {"server": {"name": "a", "flavorRef": "medium", "imageRef": "$image", "networks": "none"}}`
)

// listIDs follows a list through all its pages.
func listIDs(t *testing.T, c *client, target, name string) (ids []string, pages int) {
	t.Helper()
	for ; target != ""; pages++ {
		var page map[string][]struct{ ID, Rel, Href string }
		c.must(t, http.StatusOK, "GET", target, "").decode(t, &page)
		for _, item := range page[name] {
			ids = append(ids, item.ID)
		}
		target = ""
		for _, link := range page[name+"_links"] {
			if link.Rel == "next" {
				target = link.Href
			}
		}
	}
	return ids, pages
}

func TestQuotasRefuseInEachServicesOwnWay(t *testing.T) {
	for _, tc := range []struct{ quota, request, refusal, success string }{
		{"network", `POST network/networks {"network": {}}`, `409 {"NeutronError": {"type": "OverQuota", "message": "~['network']"}}`, "201"},
		{"instances", createServer, `403 {"forbidden": {"message": "~Quota exceeded for instances"}}`, "202"},
		{"cores", createServer, `403 {"forbidden": {"message": "~Requested 2, but already used 0 of 0 cores"}}`, "202"},
		{"server_groups", `POST compute/os-server-groups {"server_group": {"name": "a", "policy": "affinity"}}`, "403", "200"},
		{"volumes", `POST volume/volumes {"volume": {"size": 1}}`, `413 {"overLimit": {"retryAfter": "0"}}`, "202"},
		{"gigabytes", `POST volume/volumes {"volume": {"size": 1}}`, `413 {"overLimit": {"message": "~gigabytes quota"}}`, "202"},
	} {
		t.Run(tc.quota, func(t *testing.T) {
			server, c := start(t, sandbox.Options{Transition: time.Millisecond})
			s := newScript(t, c, nil, 2*time.Millisecond)
			server.SetQuota(tc.quota, 0)
			s.run(findImage + tc.request + " => " + tc.refusal)
			server.SetQuota(tc.quota, 2)
			s.run(tc.request + " => " + tc.success)
		})
	}
}

func TestReaderSeesAllAndChangesNothing(t *testing.T) {
	server, c := start(t, sandbox.Options{})
	c.must(t, http.StatusCreated, "POST", "compute/os-keypairs",
		`{"keypair": {"name": "k", "public_key": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"}}`)
	newScript(t, login(t, server.CloudsYAML(), "sandbox-reader"), nil, 0).run(`
GET network/security-groups => 200 {"security_groups": [{"name": "default"}, {"name": "monitoring"}, {"name": "backup", "id": "?group"}]}
GET compute/os-keypairs/k => 200
DELETE compute/os-keypairs/k => 403 {"forbidden": {}}
PUT network/security-groups/$group/tags/a => 403 {"NeutronError": {"type": "PolicyNotAuthorized"}}
POST volume/volumes {"volume": {"size": 1}} => 403
POST image/images {} => 403`)
}

func TestTokensEnd(t *testing.T) {
	t.Run("when revoked", func(t *testing.T) {
		server, c := start(t, sandbox.Options{})
		server.RevokeTokens()
		if reply := c.must(t, http.StatusUnauthorized, "GET", "network/ports", ""); reply.header.Get("WWW-Authenticate") == "" {
			t.Error("no WWW-Authenticate")
		}
		login(t, server.CloudsYAML(), "sandbox").must(t, http.StatusOK, "GET", "network/ports", "")
	})
	t.Run("when old", func(t *testing.T) {
		_, c := start(t, sandbox.Options{TokenLife: time.Millisecond})
		time.Sleep(2 * time.Millisecond)
		c.must(t, http.StatusUnauthorized, "GET", "network/ports", "")
	})
}

func TestAPortTurnsActiveAfterItsServer(t *testing.T) {
	_, c := start(t, sandbox.Options{Transition: 300 * time.Millisecond})
	newScript(t, c, nil, 5*time.Millisecond).run(findImage + `
POST network/networks {"network": {}} => 201 {"network": {"id": "?net"}}
POST network/subnets {"subnet": {"network_id": "$net", "ip_version": 4, "cidr": "10.1.0.0/24"}} => 201
POST compute/servers {"server": {"name": "a", "flavorRef": "small", "imageRef": "$image", "networks": [{"uuid": "$net"}]}} => 202 {"server": {"id": "?server"}}
until GET compute/servers/$server => 200 {"server": {"status": "ACTIVE"}}
GET network/ports?device_id=$server => 200 {"ports": [{"status": "DOWN"}]}
until GET network/ports?device_id=$server => 200 {"ports": [{"status": "ACTIVE"}]}`)
}

func TestZoneHintsAreKept(t *testing.T) {
	_, c := start(t, sandbox.Options{})
	newScript(t, c, nil, 0).run(`
POST network/networks {"network": {"availability_zone_hints": ["az1"]}} => 201 {"network": {"availability_zone_hints": ["az1"]}}
POST network/routers {"router": {"availability_zone_hints": ["az2"]}} => 201 {"router": {"availability_zone_hints": ["az2"]}}`)
}

func TestPagesCoverEveryResourceOnce(t *testing.T) {
	server, c := start(t, sandbox.Options{Shuffle: true, Transition: time.Millisecond})
	s := newScript(t, c, nil, 2*time.Millisecond)
	s.run(findImage + strings.Repeat(createServer+` => 202
POST network/routers {"router": {}} => 201
POST volume/volumes {"volume": {"size": 1}} => 202
`, 7))
	server.SetPageSize(3)
	for name, target := range map[string]string{"servers": "compute/servers/detail", "routers": "network/routers?fields=id", "volumes": "volume/volumes/detail"} {
		ids, pages := listIDs(t, c, target, name)
		if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) != 7 || len(distinct) != 7 || pages != 3 {
			t.Errorf("%s: %d pages with %v, want 3 with 7 ids", name, pages, ids)
		}
	}
}

func TestShuffleReordersReplies(t *testing.T) {
	server, c := start(t, sandbox.Options{})
	variants := func() int {
		seen := map[string]bool{}
		for range 20 {
			seen[c.must(t, http.StatusOK, "GET", "network/security-groups?name=default", "").text] = true
		}
		return len(seen)
	}
	if n := variants(); n != 1 {
		t.Errorf("%d different replies without shuffling", n)
	}
	server.SetShuffle(true)
	if variants() == 1 {
		t.Error("shuffled replies are all the same")
	}
}

func TestTenThousandPortsGetDistinctAddresses(t *testing.T) {
	const batches, batchSize = 100, 100
	_, c := start(t, sandbox.Options{Dir: t.TempDir()})
	var made struct{ Network struct{ ID string } }
	c.must(t, http.StatusCreated, "POST", "network/networks", `{"network": {}}`).decode(t, &made)
	c.must(t, http.StatusCreated, "POST", "network/subnets", fmt.Sprintf(`{"subnet": {"network_id": %q, "ip_version": 4, "cidr": "10.0.0.0/18"}}`, made.Network.ID))
	batch := `{"ports": [` + strings.Join(slices.Repeat([]string{fmt.Sprintf(`{"name": "p", "network_id": %q}`, made.Network.ID)}, batchSize), ",") + `]}`

	replies := make([]response, batches)
	var writers sync.WaitGroup
	for i := range replies {
		writers.Go(func() { replies[i], _ = c.send("POST", "network/ports", batch, nil) })
	}
	writers.Wait()
	addresses := map[string]bool{}
	for _, reply := range replies {
		var made struct {
			Ports []struct {
				FixedIPs []map[string]string `json:"fixed_ips"`
			}
		}
		reply.decode(t, &made)
		for _, p := range made.Ports {
			addresses[p.FixedIPs[0]["ip_address"]] = true
		}
	}
	if ids, _ := listIDs(t, c, "network/ports?name=p&fields=id", "ports"); len(ids) != batches*batchSize || len(addresses) != len(ids) {
		t.Errorf("%d ports with %d addresses", len(ids), len(addresses))
	}
}

func TestFieldsAreCutOutWhateverTheyHold(t *testing.T) {
	_, c := start(t, sandbox.Options{})
	const awkward = `"\"},\"id\":[{\\"`
	newScript(t, c, nil, 0).run(`
POST network/security-groups {"security_group": {"name": "a", "description": ` + awkward + `}} => 201
GET network/security-groups?name=a&fields=description&fields=security_group_rules
  => 200 {"security_groups": [{"description": ` + awkward + `, "security_group_rules": [{"direction": "egress"}, {}], "id": "!", "name": "!"}]}`)
}

func TestDefaultQuotasRefuseAWholeBulkOfRules(t *testing.T) {
	server, c := start(t, sandbox.Options{})
	server.SetDefaultQuotas()
	bulk := func(n int) string {
		rules := make([]string, n)
		for i := range rules {
			rules[i] = fmt.Sprintf(`{"security_group_id": "$group", "direction": "ingress", "protocol": "%d"}`, 140+i)
		}
		return `POST network/security-group-rules {"security_group_rules": [` + strings.Join(rules, ",") + `]}`
	}
	// The default group has four rules; the two other seeded groups and the new one have two each.
	newScript(t, c, nil, time.Millisecond).run(`
POST network/security-groups {"security_group": {}} => 201 {"security_group": {"id": "?group"}}
` + bulk(91) + ` => 409 {"NeutronError": {"type": "OverQuota", "message": "~['security_group_rule']"}}
` + bulk(90) + ` => 201
POST network/security-groups {"security_group": {}} => 409 {"NeutronError": {"message": "~['security_group_rule']"}}`)
}
