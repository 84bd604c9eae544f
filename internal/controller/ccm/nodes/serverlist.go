package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	cloudprovider "k8s.io/cloud-provider"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/engine"
)

// serverList is the Inventory of an OpenStack project.
type serverList struct {
	cloud    controller.Cloud
	regional bool
	listing  *engine.Listing
	byID     map[string]*engine.Observed
	byName   map[string][]*engine.Observed
	// notFound holds the ids of which Nova says that they do not exist.
	notFound map[string]bool
}

func (l *serverList) index(listing *engine.Listing) {
	l.listing, l.byID, l.byName = listing, map[string]*engine.Observed{}, map[string][]*engine.Observed{}
	for _, server := range listing.Resources {
		l.byID[server.ID] = server
		if l.inProject(server) {
			l.byName[server.Name] = append(l.byName[server.Name], server)
		}
	}
}

// inProject is false for another project's server, which can only be read by its id.
func (l *serverList) inProject(server *engine.Observed) bool {
	return server.Scope == "" || server.Scope == l.cloud.Session.ProjectID
}

func (l *serverList) ListedAt() time.Time { return l.listing.ListedAt }

func (l *serverList) Refresh() {
	if l.cloud.Loop != nil {
		l.cloud.Loop.Refresh(kind.Instance)
	}
}

// Deadline also waits out a failing list for a Node that is being initialised. After each error the framework waits
// twice as long to try that again, up to a quarter of an hour.
func (l *serverList) Deadline(asked time.Time, _ Record, err error, initializing bool) time.Time {
	if errors.Is(err, ErrNotListed) || (initializing && l.listing.Err != nil) {
		return asked.Add(30 * time.Second)
	}
	return asked
}

func (l *serverList) Find(node *v1.Node, r Record) (*Machine, error) {
	switch {
	case l.listing.Err != nil:
		return nil, fmt.Errorf("the servers cannot be listed: %w", l.listing.Err)
	case l.listing.ListedAt.Before(r.FirstSeen):
		return nil, ErrNotListed
	}
	server, err := l.serverOf(node, r)
	if err != nil {
		return nil, err
	}
	return &Machine{
		Location: Location{l.cloud.Session.ProjectID, server.ID}, ShutDown: server.CloudStatus == "SHUTOFF",
		Describe: func() (cloudprovider.InstanceMetadata, []address.Decision, error) { return l.describe(node, server) },
	}, nil
}

// serverOf goes by the provider id, else by the name, else by where the server was before it was renamed.
func (l *serverList) serverOf(node *v1.Node, r Record) (*engine.Observed, error) {
	providerID, ownRegion := node.Spec.ProviderID, l.cloud.Session.Region
	region, _, valid := parseProviderID(providerID)
	id, named := knownID(node, r), l.byName[node.Name]
	switch {
	case providerID != "" && !valid:
		return nil, fmt.Errorf("the provider id %q is not of the form openstack:///ID, so the Node is left alone", providerID)
	case region != "" && ownRegion != "" && region != ownRegion:
		return nil, fmt.Errorf("the provider id %q is not in the region %q, so the Node is left alone", providerID, ownRegion)
	case providerID == "" && len(named) == 1:
		return named[0], nil
	case providerID == "" && len(named) > 1:
		return nil, fmt.Errorf("%d servers are named %q; rename all but one, or give the kubelet --provider-id", len(named), node.Name)
	case l.byID[id] != nil:
		return l.byID[id], nil
	case id != "":
		return nil, fmt.Errorf("%w: the project has no server with the id %s", ErrMissing, id)
	default:
		return nil, fmt.Errorf("%w: the project has no server named %q; name the Node after its server, or give the kubelet --provider-id", ErrMissing, node.Name)
	}
}

// knownID returns the id in a Node's provider id, else the id that its server last had, else "".
func knownID(node *v1.Node, r Record) string {
	id, _ := ServerID(node.Spec.ProviderID)
	return cmp.Or(id, r.Last.ID)
}

func (l *serverList) ConfirmGone(node *v1.Node, r Record) error {
	switch id, project := knownID(node, r), l.cloud.Session.ProjectID; {
	case r.Last.Scope != "" && r.Last.Scope != project:
		return fmt.Errorf("its server was found in the project %s, and the credentials are now for %s", r.Last.Scope, project)
	case id != "" && !l.notFound[id]:
		return errors.New("Nova has not confirmed that its server is gone")
	case id == "" && slices.ContainsFunc(l.listing.Resources, func(server *engine.Observed) bool { return server.Partial }):
		return errors.New("Nova cannot reach one of its cells, and shows no names for the servers there")
	}
	return nil
}

func (l *serverList) describe(node *v1.Node, server *engine.Observed) (cloudprovider.InstanceMetadata, []address.Decision, error) {
	if server.Partial {
		return cloudprovider.InstanceMetadata{}, nil, fmt.Errorf("Nova cannot reach the cell that holds the server %s", server.ID)
	}
	status := server.Status.(*nova.InstanceStatus)
	metadata := cloudprovider.InstanceMetadata{
		ProviderID: providerID("", server.ID), InstanceType: labelValue(status.Flavor), Zone: labelValue(status.Zone), Region: l.cloud.Session.Region,
	}
	if l.regional {
		metadata.ProviderID = providerID(metadata.Region, server.ID)
	}
	return metadata, address.OfServer(status.Addresses, l.cloud.Config.Networking, Present(node)), nil
}

// providerIDForm matches openstack:///ID, openstack://REGION/ID and /ID.
var providerIDForm = regexp.MustCompile(`^(?:openstack://([^/]*))?/([^/]+)$`)

func parseProviderID(providerID string) (region, id string, ok bool) {
	match := providerIDForm.FindStringSubmatch(providerID)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// ServerID returns the id of the server that a provider id names, if it is one of OpenStack's.
func ServerID(providerID string) (id string, ok bool) {
	_, id, ok = parseProviderID(providerID)
	return id, ok
}

func providerID(region, id string) string { return "openstack://" + region + "/" + id }

var notInLabels = regexp.MustCompile(`[^-a-zA-Z0-9_.]+`)

// labelValue makes a label's value of any text.
func labelValue(text string) string {
	const room, edges = 63, "-_."
	value := strings.Trim(notInLabels.ReplaceAllString(text, "-"), edges)
	return strings.TrimRight(value[:min(len(value), room)], edges)
}
