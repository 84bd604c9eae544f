package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/bench/workload"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
)

// item has every attribute that the bare client sends or reads, of any kind.
type item struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name,omitempty"`
	Status    string `json:"status,omitempty"`
	NetworkID string `json:"network_id,omitempty"`
	CIDR      string `json:"cidr,omitempty"`
	IPVersion int    `json:"ip_version,omitempty"`
	DeviceID  string `json:"device_id,omitempty"`
	Rules     []item `json:"security_group_rules,omitempty"`
	GroupID   string `json:"security_group_id,omitempty"`
	Direction string `json:"direction,omitempty"`
	Protocol  string `json:"protocol,omitempty"`
	Min       int    `json:"port_range_min,omitempty"`
	Max       int    `json:"port_range_max,omitempty"`
	Flavor    string `json:"flavorRef,omitempty"`
	Image     string `json:"imageRef,omitempty"`
	Networks  []item `json:"networks,omitempty"`
	Port      string `json:"port,omitempty"`
}

// port is apart because a server's security_groups are not strings.
type port struct {
	item
	Groups []string `json:"security_groups,omitempty"`
}

// bare makes the fewest calls that do the job, eight at a time, and checks nothing.
type bare struct {
	ctx                   context.Context
	provider              *gophercloud.ProviderClient
	neutron, nova, glance string
	project               string
}

func runBare(ctx context.Context, st step) error {
	login, _, err := cloudconfig.LoadOpenStack("", os.Getenv)
	if err != nil {
		return err
	}
	provider, err := openstack.AuthenticatedClient(ctx, gophercloud.AuthOptions{
		IdentityEndpoint: login.AuthURL, Username: login.Username, Password: string(login.Password), DomainName: login.UserDomain.Name, TenantName: login.ProjectName,
	})
	if err != nil {
		return err
	}
	grant := provider.GetAuthResult().(tokens.CreateResult)
	project, err := grant.ExtractProject()
	if err != nil {
		return err
	}
	catalogue, err := grant.ExtractServiceCatalog()
	if err != nil {
		return err
	}
	urls := map[string]string{}
	for _, service := range catalogue.Entries {
		urls[service.Type] = gophercloud.NormalizeURL(service.Endpoints[0].URL)
	}
	b := bare{ctx, provider, urls["network"] + "v2.0/", urls["compute"], urls["image"] + "v2/", "?project_id=" + project.ID}
	return map[step]func() error{create: b.create, noChanges: b.look, thirdGroup: b.addGroup, remove: b.delete}[st]()
}

func send[B, R any](b bare, method, url string, body B, reply *R) error {
	options := &gophercloud.RequestOpts{OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent}}
	if method == http.MethodPost || method == http.MethodPut {
		options.JSONBody = body
	}
	if reply != nil {
		options.JSONResponse = reply
	}
	_, err := b.provider.Request(b.ctx, method, url, options) //nolint:bodyclose // gophercloud closes it
	return err
}

func (b bare) list(url string, into *[]item) func() error {
	return func() error {
		var reply struct {
			Networks, Subnets, Ports, Servers, Flavors, Images []item
			Groups                                             []item `json:"security_groups"`
		}
		err := send(b, http.MethodGet, url, "", &reply)
		*into = slices.Concat(reply.Networks, reply.Subnets, reply.Ports, reply.Servers, reply.Flavors, reply.Images, reply.Groups)
		return err
	}
}

func post[B, R any](b bare, url, key string, body B, into *R) error {
	var reply map[string]R
	err := send(b, http.MethodPost, url, map[string]B{key: body}, &reply)
	*into = reply[key]
	return err
}

func (b bare) remove(url string) func() error {
	return func() error { return send[string, item](b, http.MethodDelete, url, "", nil) }
}

func together(calls ...func() error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for _, call := range calls {
		group.Go(call)
	}
	return group.Wait()
}

func idOf(items []item, name string) string {
	return items[slices.IndexFunc(items, func(i item) bool { return i.Name == name })].ID
}

func groupIDs(groups []item, numbers []int) (ids []string) {
	for _, n := range numbers {
		ids = append(ids, idOf(groups, fmt.Sprint("g", n)))
	}
	return ids
}

// awaitServers lists them every second until none is awaited.
func (b bare) awaitServers(awaited func(item) bool) error {
	for {
		var servers []item
		if err := b.list(b.nova+"servers/detail", &servers)(); err != nil || !slices.ContainsFunc(servers, awaited) {
			return err
		}
		time.Sleep(time.Second)
	}
}

func (b bare) create() error {
	w := workload.W
	var flavors, images, groups []item
	var network item
	for g := range workload.Groups {
		groups = append(groups, item{Name: fmt.Sprint("g", g)})
	}
	err := together(b.list(b.nova+"flavors", &flavors), b.list(b.glance+"images?name=lab-image", &images),
		func() error { return post(b, b.neutron+"security-groups", "security_groups", groups, &groups) },
		func() error {
			if err := post(b, b.neutron+"networks", "network", item{Name: "w"}, &network); err != nil {
				return err
			}
			return post(b, b.neutron+"subnets", "subnet", item{Name: "w", NetworkID: network.ID, IPVersion: 4, CIDR: w.CIDR}, new(item))
		})
	if err != nil {
		return err
	}

	var ports []port
	for p := range w.Ports {
		ports = append(ports, port{item{Name: fmt.Sprint("p", p), NetworkID: network.ID}, groupIDs(groups, w.GroupsOf(p))})
	}
	calls := []func() error{func() error { return post(b, b.neutron+"ports", "ports", ports, &ports) }}
	for _, group := range groups {
		var rules []item
		for n := range workload.Rules {
			rules = append(rules, item{GroupID: group.ID, Direction: "ingress", Protocol: "tcp", Min: workload.RulePort(n), Max: workload.RulePort(n)})
		}
		calls = append(calls, func() error {
			return post(b, b.neutron+"security-group-rules", "security_group_rules", rules, new([]item))
		})
		for _, stock := range group.Rules {
			calls = append(calls, b.remove(b.neutron+"security-group-rules/"+stock.ID))
		}
	}
	if err := together(calls...); err != nil {
		return err
	}

	calls = nil
	for s := range w.Servers {
		server := item{Name: fmt.Sprint("s", s), Flavor: idOf(flavors, "small"), Image: images[0].ID, Networks: []item{{Port: ports[s].ID}}}
		calls = append(calls, func() error { return post(b, b.nova+"servers", "server", server, new(item)) })
	}
	if err := together(calls...); err != nil {
		return err
	}
	return b.awaitServers(func(s item) bool { return s.Status == "BUILD" })
}

func (b bare) look() error {
	calls := []func() error{b.list(b.nova+"servers/detail", new([]item))}
	for _, collection := range []string{"networks", "subnets", "security-groups", "ports"} {
		calls = append(calls, b.list(b.neutron+collection+b.project, new([]item)))
	}
	return together(calls...)
}

func (b bare) addGroup() error {
	var ports, groups []item
	if err := together(b.list(b.neutron+"ports"+b.project, &ports), b.list(b.neutron+"security-groups"+b.project, &groups)); err != nil {
		return err
	}
	w := workload.W
	w.ThirdGroup = true
	var calls []func() error
	for p := range w.Ports {
		body := map[string]port{"port": {Groups: groupIDs(groups, w.GroupsOf(p))}}
		calls = append(calls, func() error {
			return send[map[string]port, item](b, http.MethodPut, b.neutron+"ports/"+idOf(ports, fmt.Sprint("p", p)), body, nil)
		})
	}
	return together(calls...)
}

func (b bare) delete() error {
	var servers, ports, groups []item
	err := together(b.list(b.nova+"servers", &servers), b.list(b.neutron+"ports"+b.project, &ports), b.list(b.neutron+"security-groups"+b.project, &groups))
	if err != nil {
		return err
	}
	var first, second, last []func() error
	for _, s := range servers {
		first = append(first, b.remove(b.nova+"servers/"+s.ID))
	}
	for _, p := range ports {
		switch call := b.remove(b.neutron + "ports/" + p.ID); {
		case p.Name == "": // Neutron's own
		case p.DeviceID == "":
			first = append(first, call)
		default:
			second = append(second, call)
		}
	}
	for g := range workload.Groups {
		last = append(last, b.remove(b.neutron+"security-groups/"+idOf(groups, fmt.Sprint("g", g))))
	}
	// The subnet is deleted with its network.
	last = append(last, b.remove(b.neutron+"networks/"+ports[0].NetworkID))
	if err := together(first...); err != nil {
		return err
	}
	if err := b.awaitServers(func(item) bool { return true }); err != nil {
		return err
	}
	if err := together(second...); err != nil {
		return err
	}
	return together(last...)
}
