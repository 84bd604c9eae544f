package vsphere

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"
	"k8s.io/apimachinery/pkg/util/validation"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
)

// topologyTags holds the region and the zone with which each object of a vCenter is tagged.
type topologyTags struct {
	began          time.Time
	err            error
	regions, zones map[types.ManagedObjectReference]string
}

// readTopologyTags asks by tag and not by object, so the number of Nodes plays no part.
func readTopologyTags(ctx context.Context, session *client.Session, labels cloudconfig.Labels) *topologyTags {
	p := &topologyTags{began: time.Now()}
	rest, err := session.REST(ctx)
	if err == nil {
		p.regions, err = tagged(ctx, tags.NewManager(rest), labels.Region)
	}
	if err == nil {
		p.zones, err = tagged(ctx, tags.NewManager(rest), labels.Zone)
	}
	if err != nil {
		p.err = fmt.Errorf("the tags of the categories %q and %q cannot be read: %w", labels.Region, labels.Zone, client.Explain(err))
	}
	return p
}

// tagged returns the name of each object's tag of a category.
func tagged(ctx context.Context, manager *tags.Manager, category string) (map[types.ManagedObjectReference]string, error) {
	all, err := manager.GetTagsForCategory(ctx, category)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	names := map[string]string{}
	for _, tag := range all {
		names[tag.ID] = tag.Name
	}
	attached, err := manager.ListAttachedObjectsOnTags(ctx, slices.Sorted(maps.Keys(names)))
	byObject := map[types.ManagedObjectReference]string{}
	for _, a := range attached {
		for _, object := range a.ObjectIDs {
			byObject[object.Reference()] = names[a.TagID]
		}
	}
	return byObject, err
}

// regionAndZone walks up from the VM's host, else from its resource pool, else from the VM itself, until one walk has met
// both tags. On the way a higher tag replaces a lower one, as it does for the vSphere cloud provider.
func (l located) regionAndZone() (region, zone string, err error) {
	if l.topologyTags == nil {
		return "", "", nodes.ErrNotListed
	}
	if l.topologyTags.err != nil {
		return "", "", l.topologyTags.err
	}
	for _, start := range []*types.ManagedObjectReference{l.vm.Runtime.Host, l.vm.ResourcePool, &l.vm.Self} {
		region, zone = "", ""
		for at := start; at != nil; at = l.parent(*at) {
			region, zone = cmp.Or(l.topologyTags.regions[*at], region), cmp.Or(l.topologyTags.zones[*at], zone)
			if region == "" || zone == "" {
				continue
			}
			if problems := append(validation.IsValidLabelValue(region), validation.IsValidLabelValue(zone)...); len(problems) > 0 {
				return "", "", fmt.Errorf("the tags %q and %q cannot be labels: %s", region, zone, problems[0])
			}
			return region, zone, nil
		}
	}
	return "", "", fmt.Errorf("tags of both the categories %q and %q must be on or above its host, its resource pool or itself", l.labels.Region, l.labels.Zone)
}

func (l located) parent(ref types.ManagedObjectReference) *types.ManagedObjectReference {
	if ref == l.vm.Self {
		return l.vm.Parent
	}
	if parent := l.inventory.Entities[ref].Parent; parent.Value != "" {
		return &parent
	}
	return nil
}
