package nodes

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/engine"
)

// Root asks Nova by id for the servers that its list lacks. It never writes.
var Root = engine.Key{Kind: "Nodes", Name: "servers"}

// Servers supplies a Controller with inventories from an OpenStack project's loop.
type Servers struct {
	*Controller

	// These belong to the loop's goroutine. asked holds the ids that Root imports.
	list  *serverList
	asked []string
}

// NewServers must be called before the informers start. regional puts the region into the provider ids of new Nodes.
func NewServers(env controller.Env, regional bool) *Servers {
	informer, empty := env.Informers.Core().V1().Nodes(), &serverList{listing: &engine.Listing{}, regional: regional}
	controller.OnChange(informer.Informer(), func(before, _ *v1.Node) bool { return before == nil }, env.Replan)
	return &Servers{Controller: NewController(env, informer.Lister(), "server", empty), list: empty}
}

// Watch names the one kind that Nodes need.
func (*Servers) Watch(*cloudconfig.CloudConf) map[string]engine.Query {
	return map[string]engine.Query{kind.Instance: {}}
}

// Observe matches the Nodes against the latest list.
func (s *Servers) Observe(cloud *controller.Cloud, snapshot engine.Snapshot) {
	if listing := snapshot[kind.Instance]; listing != s.list.listing || *cloud != s.list.cloud {
		next := &serverList{cloud: *cloud, regional: s.list.regional, notFound: s.list.notFound}
		if cloud.Loop != s.list.cloud.Loop {
			s.asked, next.notFound = nil, nil
		}
		next.index(listing)
		s.list = next
	}
	s.Update(s.list)
	s.askByID()
}

// askByID has Nova asked about the servers that Nodes name and that the project's list lacks.
func (s *Servers) askByID() {
	ask := map[string]bool{}
	for _, node := range s.List() {
		r := s.Record(node)
		server, _ := s.list.serverOf(node, r)
		if server != nil && !s.list.inProject(server) {
			ask[server.ID] = true
		} else if id := knownID(node, r); server == nil && id != "" && !r.MissingSince.IsZero() {
			ask[id] = true
		}
	}
	ids := slices.Sorted(maps.Keys(ask))
	if slices.Equal(ids, s.asked) {
		return
	}
	s.asked = ids
	root := engine.Root{Key: Root}
	for _, id := range ids {
		root.Wants = append(root.Wants, engine.Want{Key: engine.Key{Kind: kind.Instance, Name: id}, Mode: engine.Import, Locator: engine.Locate(engine.Listed, id)})
	}
	s.list.cloud.Loop.Set(root)
}

// Report takes in Nova's answers by id.
func (s *Servers) Report(report engine.Report) {
	if report.Root != Root {
		return
	}
	next := *s.list
	next.notFound = map[string]bool{}
	for _, c := range report.Changes {
		next.notFound[c.Key.Name] = c.Status == engine.Invalid && engine.ClassOf(c.Err) == engine.NotFound
	}
	s.list = &next
	s.Update(s.list)
}

// Wrote does nothing, since nothing is written to the cloud for a Node.
func (*Servers) Wrote(engine.Write) {}
