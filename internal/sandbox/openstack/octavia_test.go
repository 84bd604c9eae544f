package openstack_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

const (
	createSubnet = `
POST network/networks {"network": {}} => 201 {"network": {"id": "?net"}}
POST network/subnets {"subnet": {"network_id": "$net", "ip_version": 4, "cidr": "10.1.0.0/24"}} => 201 {"subnet": {"id": "?subnet"}}
`
	populated = `"vip_subnet_id": "$subnet", "listeners": [{"protocol": "TCP", "protocol_port": 80, "default_pool": {
		"name": "web", "protocol": "TCP", "lb_algorithm": "$algorithm", "members": [{"address": "10.1.0.5", "protocol_port": 80}],
		"healthmonitor": {"type": "TCP", "delay": 5, "timeout": 3, "max_retries": 1}}}]`
	postBalancer   = `POST lbaas/loadbalancers {"loadbalancer": {"provider": "$provider", ` + populated + `}}`
	createBalancer = postBalancer + ` => 201 {"loadbalancer": {"id": "?lb", "vip_port_id": "?vip", "pools": [{"id": "?pool", "members": [{"id": "?member"}]}]}}` + "\n"
	awaitActive    = `until GET lbaas/loadbalancers/$lb => 200 {"loadbalancer": {"provisioning_status": "ACTIVE"}}` + "\n"
)

// withSubnet starts a sandbox whose transitions are over by the next request.
func withSubnet(t *testing.T, provider string) (*sandbox.Server, *script) {
	t.Helper()
	server, c := start(t, sandbox.Options{Transition: time.Nanosecond})
	s := newScript(t, c, login(t, server.CloudsYAML(), "sandbox-admin"), time.Millisecond)
	s.vars["provider"], s.vars["algorithm"] = provider, map[string]string{"amphora": "ROUND_ROBIN", "ovn": "SOURCE_IP_PORT"}[provider]
	s.run(createSubnet)
	return server, s
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestAHeldLoadBalancerRefusesWritesUntilReleased(t *testing.T) {
	server, s := withSubnet(t, "amphora")
	s.run(createBalancer + awaitActive)
	succeed(t, server.HoldPending(s.vars["lb"]), server.HoldPending(s.vars["member"]))
	s.run(`
PUT lbaas/pools/$pool/members {"members": []} => 409 {"faultstring": "Load Balancer $lb is immutable and cannot be updated."}
DELETE lbaas/loadbalancers/$lb?cascade=true => 409 {"faultstring": "~Invalid state PENDING_UPDATE"}`)
	succeed(t, server.ReleasePending(s.vars["lb"]))
	s.run(awaitActive + `GET lbaas/pools/$pool/members => 200 {"members": [{"provisioning_status": "PENDING_UPDATE"}]}`)
	succeed(t, server.ReleasePending(s.vars["member"]))
	s.run(`GET lbaas/pools/$pool/members => 200 {"members": [{"provisioning_status": "ACTIVE"}]}`)
	if server.HoldPending(s.vars["nobody"]) == nil {
		t.Error("held what is not there")
	}
}

func TestALoadBalancerInErrorTakesOnlyFailoverOrDeletion(t *testing.T) {
	server, s := withSubnet(t, "amphora")
	server.FailLoadBalancerCreates(1)
	s.run(createBalancer + `
GET lbaas/loadbalancers/$lb => 200 {"loadbalancer": {"provisioning_status": "ERROR"}}
PUT lbaas/loadbalancers/$lb {"loadbalancer": {"name": "a"}} => 409 {"faultstring": "~Invalid state ERROR"}
DELETE lbaas/loadbalancers/$lb?cascade=true => 204
` + createBalancer + awaitActive)
	succeed(t, server.PutInError(s.vars["lb"]))
	s.run(`
DELETE lbaas/pools/$pool => 409
PUT lbaas/loadbalancers/$lb/failover => 403
admin PUT lbaas/loadbalancers/$lb/failover => 202
` + awaitActive)
}

func TestOctaviasQuotasCoverAPopulatedCreate(t *testing.T) {
	for _, quota := range []string{"load_balancer", "listener", "pool", "member", "health_monitor"} {
		server, s := withSubnet(t, "amphora")
		server.SetQuota(quota, 1)
		s.run(createBalancer + postBalancer + ` => 403 {"faultstring": "~Quota has been met"}
GET lbaas/pools => 200 {"pools": [{"id": "$pool"}]}
GET network/ports?device_owner=Octavia => 200 {"ports": [{"id": "$vip"}]}`)
	}
}

// The lab would be left with a load balancer that is stuck for good, so this is not among the facts.
func TestOVNsPopulatedCreateHasItsBugs(t *testing.T) {
	server, s := withSubnet(t, "ovn")
	s.run(createBalancer + awaitActive + `
GET lbaas/healthmonitors => 200 {"healthmonitors": [{"id": "?monitor", "provisioning_status": "PENDING_CREATE"}]}
PUT lbaas/healthmonitors/$monitor {"healthmonitor": {"delay": 9}} => 200
GET lbaas/loadbalancers/$lb => 200 {"loadbalancer": {"provisioning_status": "PENDING_UPDATE"}}
POST lbaas/loadbalancers {"loadbalancer": {"provider": "ovn", "vip_subnet_id": "$subnet", "vip_address": "10.1.0.200",
  "listeners": [{"protocol": "TCP", "protocol_port": 80, "default_pool": {}}]}} => 400
GET network/ports?fixed_ips=ip_address=10.1.0.200 => 200 {"ports": [{"id": "?leaked", "name": "~ovn-lb-vip-"}]}
DELETE network/ports/$leaked => 204`)
	succeed(t, server.ReleasePending(s.vars["lb"]))
}

func TestALoadBalancerTakesItsOwnPortAlongAndLeavesTheUsers(t *testing.T) {
	_, s := withSubnet(t, "amphora")
	s.run(createBalancer + `
GET network/networks?name=public => 200 {"networks": [{"id": "?public"}]}
POST network/routers {"router": {"external_gateway_info": {"network_id": "$public"}}} => 201 {"router": {"id": "?router"}}
PUT network/routers/$router/add_router_interface {"subnet_id": "$subnet"} => 200
POST network/floatingips {"floatingip": {"floating_network_id": "$public", "port_id": "$vip"}} => 201 {"floatingip": {"id": "?ip"}}
DELETE lbaas/loadbalancers/$lb?cascade=true => 204
GET network/floatingips/$ip => 200 {"floatingip": {"port_id": null}}

POST network/ports {"port": {"network_id": "$net", "fixed_ips": [{"ip_address": "10.1.0.99"}]}} => 201 {"port": {"id": "?port"}}
POST lbaas/loadbalancers {"loadbalancer": {"vip_port_id": "$port"}} => 201 {"loadbalancer": {"id": "?lb", "vip_address": "10.1.0.99"}}
DELETE lbaas/loadbalancers/$lb => 204
GET network/ports/$port => 200 {"port": {"security_groups": []}}`)
}

func TestALostCertificateIsRefused(t *testing.T) {
	server, s := withSubnet(t, "amphora")
	server.LoseCertificate("lost")
	const listen = `POST lbaas/listeners {"listener": {"loadbalancer_id": "$lb", "protocol": "TERMINATED_HTTPS", "protocol_port": 443, "default_tls_container_ref": `
	s.run(createBalancer + listen + `"lost"}} => 400 {"faultstring": "Could not retrieve certificate: ['lost']"}` + "\n" + listen + `"kept"}} => 201`)
}

func TestOctaviasListsArePaged(t *testing.T) {
	server, s := withSubnet(t, "amphora")
	var want []string
	for range 5 {
		s.run(createBalancer)
		want = append(want, s.vars["pool"])
	}
	slices.Sort(want)
	server.SetPageSize(2)
	if got, pages := listIDs(t, s.user, "lbaas/pools", "pools"); !slices.Equal(got, want) || pages != 3 {
		t.Errorf("got %v in %d pages, want %v in 3", got, pages, want)
	}
}

func TestARestartKeepsLoadBalancers(t *testing.T) {
	opts := sandbox.Options{Dir: t.TempDir(), Transition: time.Nanosecond}
	_, c := start(t, opts)
	s := newScript(t, c, nil, time.Millisecond)
	s.vars["provider"], s.vars["algorithm"] = "amphora", "ROUND_ROBIN"
	s.run(createSubnet + createBalancer + awaitActive)
	everything := func(c *client) (texts []string) {
		for _, path := range []string{"loadbalancers", "listeners", "pools", "healthmonitors", "pools/" + s.vars["pool"] + "/members"} {
			texts = append(texts, c.must(t, http.StatusOK, "GET", "lbaas/"+path, "").text)
		}
		return texts
	}
	want := everything(c)
	_, second := start(t, sandbox.Options{Dir: dirWithState(t, string(readFile(t, opts.Dir+"/state.jsonl")))})
	if got := everything(second); !slices.Equal(got, want) {
		t.Errorf("got\n%v, want\n%v", got, want)
	}
}
