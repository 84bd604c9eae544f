package verify

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
)

// VCenterLogin says where the credentials for one vCenter lead.
type VCenterLogin struct{ Server, Version string }

// VSphereConf logs in to each vCenter and adds to the reading's findings. It returns the logins that worked.
// getenv supplies the credentials that the file leaves to a Kubernetes Secret.
func VSphereConf(ctx context.Context, conf *cloudconfig.VSphereConf, reading *ini.Reading, getenv func(string) string, options client.Options) []VCenterLogin {
	defer func() { reading.Findings = reading.Findings.Sorted() }()
	c := &vsphereChecker{Reading: reading, conf: conf}
	var logins []VCenterLogin
	for _, entry := range conf.VCenters {
		credentials, err := entry.WithoutCluster(getenv)
		if err == nil && !entry.HasLogin() {
			err = cloudconfig.CheckGovcAgrees(conf.VCenters, getenv)
		}
		if err != nil {
			c.Reportf(c.line(entry, "secret-name"), ini.Warning, "%s could not be checked: %v", entry.Server, err)
			continue
		}
		session, err := client.Connect(ctx, credentials, options)
		if err != nil {
			c.Reportf(0, ini.Fatal, "the login failed: %v", err)
			continue
		}
		logins = append(logins, VCenterLogin{Server: entry.Server, Version: session.Vim.ServiceContent.About.Version})
		c.inventory(ctx, session, entry)
		c.categories(ctx, session)
		if err := session.Close(); err != nil {
			c.Reportf(0, ini.Warning, "%v", err)
		}
	}
	// A network needs to exist only in one vCenter, so nothing can be said until all have answered.
	if c.inventories > 0 && c.inventories == len(conf.VCenters) {
		rules := conf.VCenters[0].Nodes
		c.network("internal-vm-network-name", rules.InternalNetwork)
		c.network("external-vm-network-name", rules.ExternalNetwork)
	}
	return logins
}

type vsphereChecker struct {
	*ini.Reading
	conf *cloudconfig.VSphereConf
	// inventories counts those that were read, and networks has the names in all of them.
	inventories int
	networks    []string
}

// line is where a vCenter has a key from.
func (c *vsphereChecker) line(entry cloudconfig.VSphereEntry, key string) int {
	return cmp.Or(c.Line("VirtualCenter", entry.Name, key), c.Line("Global", "", key))
}

func (c *vsphereChecker) inventory(ctx context.Context, session *client.Session, entry cloudconfig.VSphereEntry) {
	inventory, err := session.Inventory(ctx)
	if err != nil {
		c.Reportf(0, ini.Fatal, "the inventory of %s cannot be read: %v", entry.Server, err)
		return
	}
	c.inventories++
	var datacenters []string
	refs := slices.SortedFunc(maps.Keys(inventory.Entities), func(a, b types.ManagedObjectReference) int { return cmp.Compare(a.Value, b.Value) })
	for _, ref := range refs {
		switch name := inventory.Entities[ref].Name; ref.Type {
		case "Datacenter":
			path := inventory.Path(ref)
			datacenters = append(datacenters, name, path, strings.TrimPrefix(path, "/"))
		case "Network", "DistributedVirtualPortgroup", "OpaqueNetwork":
			c.networks = append(c.networks, name)
		}
	}
	if len(datacenters) == 0 {
		c.Reportf(0, ini.Fatal, "the account can see no datacenter in %s; give it the Read-only role there", entry.Server)
		return
	}
	for _, name := range entry.Datacenters {
		if !slices.Contains(datacenters, name) {
			c.Reportf(c.line(entry, "datacenters"), ini.Fatal, "%s has no datacenter %q that the account can see%s", entry.Server, name, ini.Hint(name, datacenters))
		}
	}
}

func (c *vsphereChecker) network(key, name string) {
	if name != "" && !slices.ContainsFunc(c.networks, func(known string) bool { return strings.EqualFold(known, name) }) {
		c.Reportf(c.Line("Nodes", "", key), ini.Warning, "there is no VM network %q that the account can see%s", name, ini.Hint(name, c.networks))
	}
}

func (c *vsphereChecker) categories(ctx context.Context, session *client.Session) {
	labels := c.conf.Labels
	if labels == (cloudconfig.Labels{}) {
		return
	}
	var categories []tags.Category
	rest, err := session.REST(ctx)
	if err == nil {
		categories, err = tags.NewManager(rest).GetCategories(ctx)
	}
	if err != nil {
		c.Reportf(c.Line("Labels", "", "region"), ini.Warning, "the tag categories of %s could not be checked: %v", session.Server, client.Explain(err))
		return
	}
	var known []string
	for _, category := range categories {
		known = append(known, category.Name)
	}
	slices.Sort(known)
	for _, label := range [][2]string{{"region", labels.Region}, {"zone", labels.Zone}} {
		if key, name := label[0], label[1]; !slices.Contains(known, name) {
			c.Reportf(c.Line("Labels", "", key), ini.Fatal, "%s has no tag category %q%s, so no Node there gets its %s", session.Server, name, ini.Hint(name, known), key)
		}
	}
}
