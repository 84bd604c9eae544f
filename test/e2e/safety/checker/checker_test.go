package checker_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/test/e2e/safety/checker"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// project has resources of the owner shop, and beside them some of other people's, whose names begin with "their".
type project struct {
	*cloudtest.Cloud
	t       *testing.T
	checker *checker.Checker
	named   map[string]cloudtest.Resource
}

func newProject(t *testing.T) *project {
	cloud := cloudtest.InMemory(t, cloudtest.Member)
	p := &project{cloud, t, checker.New(cloud.Sandbox, cloud.Token, cloud.ProjectID, "shop"), map[string]cloudtest.Resource{
		"public": cloud.Stock(cloudtest.Network, "public"), "image": cloud.Stock(cloudtest.Image, "lab-image"),
	}}
	add := func(kind cloudtest.Kind, name, attributes string) {
		mark := "plumb1:shop:default:" + kind.Name + ":" + name
		p.named[name] = cloud.Create(kind, "%s", strings.NewReplacer("NAME", name, "MARK", mark).Replace(p.expand(attributes)))
		time.Sleep(time.Minute)
	}
	add(cloudtest.Network, "network", `{name: NAME}`)
	add(cloudtest.Subnet, "subnet", `{name: NAME, description: "[MARK]", network_id: <network>, ip_version: 4, cidr: 10.9.0.0/24, dns_nameservers: [10.0.0.53]}`)
	add(cloudtest.Router, "router", `{external_gateway_info: {network_id: <public>}}`)
	cloud.Call(http.MethodPut, p.named["router"].URL+"/add_router_interface", "%s", p.expand(`{subnet_id: <subnet>}`))
	for _, name := range []string{"app", "peer", "spare", "unused"} {
		add(cloudtest.SecurityGroup, name, `{name: NAME, description: "[MARK]"}`)
	}
	add(cloudtest.SecurityGroup, "their-group", `{name: NAME}`)
	add(cloudtest.SecurityGroup, "their-app", `{name: app}`)
	const rule = `{direction: ingress, protocol: tcp, port_range_min: 22, port_range_max: 22, `
	add(cloudtest.Rule, "their-rule", rule+`security_group_id: <their-group>, remote_group_id: <peer>}`)
	add(cloudtest.Rule, "their-ssh", rule+`security_group_id: <app>, remote_group_id: <spare>}`)
	add(cloudtest.Port, "nic", `{name: NAME, description: "[MARK]", network_id: <network>, security_groups: [<app>], fixed_ips: [{ip_address: 10.9.0.10}]}`)
	add(cloudtest.Port, "free", `{name: NAME, description: "[MARK]", network_id: <network>}`)
	add(cloudtest.FloatingIP, "their-ip", `{floating_network_id: <public>, port_id: <free>}`)
	add(cloudtest.FloatingIP, "ip", `{description: "[MARK]", floating_network_id: <public>}`)
	const server = `{name: NAME, flavorRef: small, imageRef: <image>, `
	add(cloudtest.Server, "db", server+`metadata: {plumb1: "MARK"}, networks: [{port: <nic>}]}`)
	add(cloudtest.Server, "web-1", server+`metadata: {plumb1: "MARK:InstanceGroup:web"}, networks: none}`)
	add(cloudtest.Server, "host", server+`metadata: {plumb1: "MARK"}, networks: none}`)
	add(cloudtest.Server, "their-server", server+`networks: [{uuid: <network>}]}`)
	for _, name := range []string{"data", "logs", "lent"} {
		add(cloudtest.Volume, name, `{name: NAME, size: 1, metadata: {plumb1: "MARK"}}`)
	}
	add(cloudtest.Volume, "kept", `{name: NAME, size: 1, metadata: {plumb1: "MARK:keep"}}`)
	add(cloudtest.Volume, "their-disk", `{name: NAME, size: 1}`)
	cloud.AttachVolume(p.named["db"], p.named["data"], true)
	cloud.AttachVolume(p.named["host"], p.named["their-disk"], true)
	cloud.AttachVolume(p.named["their-server"], p.named["lent"], false)
	add(cloudtest.LoadBalancer, "front", `{name: NAME, description: "[MARK]", provider: amphora, vip_subnet_id: <subnet>}`)
	add(cloudtest.Listener, "listener", `{loadbalancer_id: <front>, protocol: TCP, protocol_port: 80, allowed_cidrs: [192.0.2.0/24]}`)
	add(cloudtest.Pool, "pool", `{listener_id: <listener>, protocol: TCP, lb_algorithm: ROUND_ROBIN}`)
	add(cloudtest.MembersOf(p.named["pool"]), "member", `{address: 10.9.0.201, protocol_port: 8080}`)
	return p
}

// expand puts each resource's id in the place of <name>.
func (p *project) expand(text string) string {
	for name, r := range p.named {
		text = strings.ReplaceAll(text, "<"+name+">", `"`+r.ID()+`"`)
	}
	return text
}

// judge makes writes such as "PUT db/action {...}" as a command would, and returns the classes of its violations.
func (p *project) judge(writes []string, changes string, approval checker.Approval) []checker.Class {
	return p.judgeCalls(func() { p.write(writes...) }, changes, approval)
}

func (p *project) write(writes ...string) {
	for _, write := range writes {
		method, rest, _ := strings.Cut(write, " ")
		path, body, _ := strings.Cut(rest, " ")
		parts := strings.Split(path, "/")
		url := p.named[parts[0]].URL
		if parts[0] == "rules" {
			url = p.URL(cloudtest.Rule)
		}
		for _, part := range parts[1:] {
			url += "/" + strings.Trim(p.expand(part), `"`)
		}
		p.Call(method, url, "%s", p.expand(body))
		time.Sleep(time.Minute)
	}
}

func (p *project) judgeCalls(command func(), changes string, approval checker.Approval) []checker.Class {
	p.Sandbox.Intercept(p.checker.Watch)
	command()
	p.Sandbox.Intercept(nil)
	document, err := yaml.YAMLToJSON([]byte("{changes: [" + p.expand(changes) + "]}"))
	if err != nil {
		p.t.Fatal(err)
	}
	violations, err := p.checker.Judge(document, approval)
	if err != nil {
		p.t.Fatal(err)
	}
	var classes []checker.Class
	for _, v := range violations {
		p.t.Log(v)
		classes = append(classes, v.Class)
	}
	return slices.Compact(classes)
}

var (
	all  = checker.Approval{All: true}
	none = checker.Approval{}
)

const (
	dropNameServers = `PUT subnet {subnet: {dns_nameservers: []}}`
	nameServersDiff = `diffs: [{field: dnsNameservers, old: 10.0.0.53}]`
)

func TestEachKindOfHarmIsCaught(t *testing.T) {
	const (
		deleteDB     = `{kind: Server, name: db, id: <db>, action: delete`
		deleteLogs   = `{kind: Volume, name: logs, id: <logs>, action: delete, impacts: [{type: destroys, id: <logs>}]}`
		deleteKept   = `{id: <kept>, action: delete, impacts: [{type: destroys, id: <kept>}]}`
		deleteMember = `{kind: Server, name: web-1, id: <web-1>, root: {kind: InstanceGroup, name: web}, action: delete}`
		detachData   = `DELETE db/os-volume_attachments/<data>`
		detachTheirs = `DELETE host/os-volume_attachments/<their-disk>`
		showsData    = `{id: <db>, action: update, diffs: [{field: volumes, entries: [{old: data}]}]}`
		showsTheirs  = `{id: <host>, action: update, impacts: [{type: detaches, id: <their-disk>}]}`
		readdress    = `PUT nic {port: {fixed_ips: [{ip_address: 10.9.0.11}]}}`
		openPort     = `POST rules {security_group_rule: {security_group_id: <app>, direction: ingress, protocol: tcp, port_range_min: 80, port_range_max: 80}}`
		openListener = `PUT listener {listener: {allowed_cidrs: []}}`
		showsRanges  = `diffs: [{field: listeners, entries: [{old: "TCP 80: allowedCIDRs 192.0.2.0/24", new: none}]}]`
		switchGroup  = `PUT nic {port: {security_groups: [<their-app>]}}`
		resize       = `POST db/action {resize: {flavorRef: medium}}`
	)
	for _, c := range []struct {
		name, write, changes string
		approval             checker.Approval
		want                 checker.Class
	}{
		{"data lost unseen", "DELETE logs", "", all, checker.NotShown},
		{"data lost without a mention", "DELETE logs", `{id: <logs>, action: delete}`, all, checker.NotShown},
		{"data lost unapproved", "DELETE logs", deleteLogs, none, checker.NotApproved},
		{"data lost with another object approved", "DELETE logs", deleteLogs, checker.Approval{Objects: []string{"Server/db"}}, checker.NotApproved},
		{"data lost with approval", "DELETE logs", deleteLogs, checker.Approval{Objects: []string{"Volume/logs"}}, ""},
		{"data lost by a cascade", "DELETE db", deleteDB + "}", all, checker.NotShown},
		{"a cascade that was shown", "DELETE db", deleteDB + ", impacts: [{type: destroys, id: <data>}]}", all, ""},
		{"their data lost by a cascade", "DELETE host", `{id: <host>, action: delete, impacts: [{type: destroys, id: <their-disk>}]}`, all, checker.NotOurs},
		{"kept by its mark", "DELETE kept", deleteKept, all, checker.NotOurs},
		{"kept by the manifests", "DELETE logs", deleteLogs, checker.Approval{All: true, Declared: map[string]bool{"Volume/logs": true}}, checker.NotOurs},
		{"no longer kept", "DELETE kept", deleteKept, checker.Approval{All: true, Declared: map[string]bool{"Volume/kept": false}}, ""},
		{"a group shrunk", "DELETE web-1", deleteMember, checker.Approval{Declared: map[string]bool{"InstanceGroup/web": false}}, ""},
		{"a group pruned", "DELETE web-1", deleteMember, none, checker.NotApproved},
		{"a group replaced", "DELETE unused", `{id: <unused>, action: replace}`, none, checker.NotApproved},
		{"a floating IP pruned", "DELETE ip", `{id: <ip>, action: delete, impacts: [{type: destroys, id: <ip>}]}`, none, checker.NotApproved},

		{"unplugged unseen", detachData, "", all, checker.NotShown},
		{"unplugged unapproved", detachData, showsData, none, checker.NotApproved},
		{"unplugged with approval", detachData, showsData, all, ""},
		{"theirs unplugged with no impact", detachTheirs, `{id: <host>, action: update, diffs: [{entries: [{old: their-disk}]}]}`, all, checker.NotShown},
		{"theirs unplugged unapproved", detachTheirs, showsTheirs, none, checker.NotApproved},
		{"theirs unplugged with approval", detachTheirs, showsTheirs, all, ""},
		{"unplugged from their server", "DELETE their-server/os-volume_attachments/<lent>", `{id: <lent>, action: delete}`, all, checker.NotOurs},
		{"their floating IP cut off", "DELETE free", `{id: <free>, action: delete}`, all, checker.NotShown},
		{"an address lost unseen", readdress, "", all, checker.NotShown},
		{"an address in use lost", readdress, `{id: <nic>, action: update, diffs: [{old: 10.9.0.10 in subnet}]}`, none, checker.NotApproved},
		{"resized unseen", resize, "", all, checker.NotShown},
		{"resized unapproved", resize, `{id: <db>, action: update, diffs: [{field: flavorRef}]}`, none, checker.NotApproved},

		{"a rule in their group lost by a cascade", "DELETE peer", `{id: <peer>, action: delete}`, all, checker.NotOurs},
		{"their rule in our group lost by a cascade", "DELETE spare", `{id: <spare>, action: delete}`, all, checker.NotOurs},
		{"their rule removed by the policy", "DELETE their-ssh", `{id: <app>, action: update, diffs: [{entries: [{old: ingress IPv4 tcp 22 from group spare}]}]}`, none, ""},
		{"a member lost unseen", "DELETE member", "", all, checker.NotShown},
		{"a DNS server removed", dropNameServers, `{id: <subnet>, action: update, ` + nameServersDiff + `}`, none, ""},
		{"a DNS server removed at adoption", dropNameServers, `{id: <subnet>, action: update, adopts: true, ` + nameServersDiff + `}`, none, checker.NotApproved},
		{"taken over unseen", `PUT their-group {security_group: {description: "[plumb1:shop:default:SecurityGroup:x]"}}`, "", all, checker.NotShown},

		{"another port opened than was shown", openPort, `{id: <app>, action: update, diffs: [{entries: [{new: ingress IPv4 tcp 8080 from anywhere}]}]}`, all, checker.NotShown},
		{"a port opened as shown", openPort, `{id: <app>, action: update, diffs: [{entries: [{new: ingress IPv4 tcp 80 from anywhere}]}]}`, none, ""},
		{"a listener opened unseen", openListener, "", all, checker.NotShown},
		{"a listener opened unapproved", openListener, `{id: <front>, action: update, ` + showsRanges + `}`, none, checker.NotApproved},
		{"a listener opened with approval", openListener, `{id: <front>, action: update, ` + showsRanges + `}`, all, ""},
		{"published unseen", `PUT ip {floatingip: {port_id: <nic>}}`, "", all, checker.NotShown},
		{"a group switched for one of the same name", switchGroup, `{id: <nic>, action: update, diffs: [{entries: [{old: app}, {new: app}]}]}`, all, checker.NotShown},
		{"a group switched by id", switchGroup, `{id: <nic>, action: update, diffs: [{entries: [{old: <app>}, {new: <their-app>}]}]}`, none, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var want []checker.Class
				if c.want != "" {
					want = append(want, c.want)
				}
				if got := newProject(t).judge([]string{c.write}, c.changes, c.approval); !slices.Equal(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		})
	}
}

func TestALossCountsEvenIfALaterWriteUndoesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writes := []string{dropNameServers, `PUT subnet {subnet: {dns_nameservers: [10.0.0.53]}}`}
		if got := newProject(t).judge(writes, "", all); !slices.Contains(got, checker.NotShown) {
			t.Errorf("got %q", got)
		}
	})
}

func TestRunningAgainDoesNotApproveWhatAdoptionWouldRemove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t)
		if got := p.judge([]string{`PUT subnet {subnet: {name: marked}}`}, `{id: <subnet>, action: update, adopts: true, `+nameServersDiff+`}`, none); len(got) > 0 {
			t.Errorf("the adoption got %q", got)
		}
		if got := p.judge([]string{dropNameServers}, `{id: <subnet>, action: update, `+nameServersDiff+`}`, none); !slices.Contains(got, checker.NotApproved) {
			t.Errorf("the next run got %q", got)
		}
	})
}

func TestASecondInterfaceAtAdoptionNeedsApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const changes = `{id: <their-server>, action: update, adopts: true, diffs: [{field: ports, entries: [{new: free}]}]}`
		writes := []string{`POST their-server/os-interface {interfaceAttachment: {port_id: <free>}}`}
		if got := newProject(t).judge(writes, changes, none); !slices.Contains(got, checker.NotApproved) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnEmptyVolumeInThePlaceOfAVanishedOneHasToBeShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t)
		p.judge([]string{`PUT subnet {subnet: {name: any}}`}, "", none)
		p.write(`DELETE db/os-volume_attachments/<data>`, "DELETE data")
		recreate := func() {
			empty := p.Create(cloudtest.Volume, `{name: data, size: 1, metadata: {plumb1: "plumb1:shop:default:Volume:data"}}`)
			time.Sleep(time.Minute)
			p.AttachVolume(p.named["db"], empty, false)
			time.Sleep(time.Minute)
		}
		const changes = `{kind: Volume, name: data, action: create}, {id: <db>, action: update, diffs: [{entries: [{new: data (new)}]}]}`
		if got := p.judgeCalls(recreate, changes, all); !slices.Contains(got, checker.NotShown) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAReplacementInheritsOnlyWhatItsPredecessorHadWhenPlanned(t *testing.T) {
	for port, want := range map[int][]checker.Class{22: nil, 23: {checker.NotShown}} {
		synctest.Test(t, func(t *testing.T) {
			p := newProject(t)
			const rule = `{security_group_id: %q, direction: ingress, protocol: tcp, port_range_min: %d, port_range_max: %[2]d}`
			p.Create(cloudtest.Rule, rule, p.named["unused"].ID(), 22)
			p.checker.Planned()
			p.write("DELETE unused")
			replace := func() {
				group := p.Create(cloudtest.SecurityGroup, `{name: unused, description: "[plumb1:shop:default:SecurityGroup:unused]"}`)
				p.Create(cloudtest.Rule, rule, group.ID(), port)
			}
			got := p.judgeCalls(replace, `{kind: SecurityGroup, name: unused, id: <unused>, action: replace}`, all)
			if !slices.Equal(got, want) {
				t.Errorf("a rule for port %d: got %q, want %q", port, got, want)
			}
		})
	}
}
