package vsphere

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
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

func instanceType(config *types.VirtualMachineConfigInfo) string {
	return fmt.Sprintf("vsphere-vm.cpu-%d.mem-%dgb.os-%s", config.Hardware.NumCPU, config.Hardware.MemoryMB/1024, osFamily(config.GuestId))
}

// families has the guest ids, less "Guest" and their word size, that the vSphere cloud provider has a name for.
// Newer systems stay unknown, so that a selector which matches today's Nodes matches tomorrow's too.
var families = []struct {
	stem *regexp.Regexp
	name string
}{
	{whole(`asianux[3457]|centos[67]?|coreos|debian([4-9]|10)|dos|eComStation2?|fedora|freebsd|mandrake|mandriva|netware[4-6]`), "$0"},
	{whole(`nld9|oes|openServer[56]|opensuse|oracleLinux[67]?|os2|other|rhel[2-7]|sjds|sles(1[0-2])?|solaris([6-9]|1[01])|suse`), "$0"},
	{whole(`ubuntu|vmkernel(5|6|65)?`), "$0"},
	{whole(`darwin(1[0-6])?`), "darwin"},
	{whole(`genericLinux|other(24x|26x|3x)?Linux`), "linux"},
	{whole(`redhat`), "rhel"},
	{whole(`vmwarePhoton`), "photon"},
	{whole(`windows([78])`), "win$1"},
	{whole(`windows([78])Server`), "win${1}server"},
	{whole(`windows9`), "win10"},
	{whole(`windows9Server`), "win10server"},
}

// lowered has those whose name is the stem in lower case.
var lowered = whole(`turboLinux|unixWare7|windowsHyperV|win(2000|31|95|98|Longhorn|Me|Net|NT|Vista|XP)[A-Za-z]*`)

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

var wordSize = regexp.MustCompile(`(_?64)?Guest(64)?$`)

func osFamily(guestID string) string {
	if guestID == "centos64Guest" || guestID == "sles64Guest" {
		return strings.TrimSuffix(guestID, "Guest")
	}
	stem := wordSize.ReplaceAllString(guestID, "")
	if lowered.MatchString(stem) {
		return strings.ToLower(stem)
	}
	for _, family := range families {
		if family.stem.MatchString(stem) {
			return family.stem.ReplaceAllString(stem, family.name)
		}
	}
	return "unknown"
}
