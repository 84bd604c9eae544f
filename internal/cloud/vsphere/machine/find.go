package machine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vmware/govmomi/crypto"
	pbmtypes "github.com/vmware/govmomi/pbm/types"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
)

// finder finds what a spec names, within one datacenter.
type finder struct {
	*client.Session
	inv        *client.Inventory
	datacenter ref
}

// all returns the datacenter's entities of these types.
func (p *finder) all(kinds ...string) (found []ref) {
	for r := range p.inv.Entities {
		if slices.Contains(kinds, r.Type) && (r.Type == "Datacenter" || p.inv.DatacenterOf(r) == p.datacenter) {
			found = append(found, r)
		}
	}
	return found
}

// find returns the one candidate that given names, or if given is empty, the only one.
func (p *finder) find(field, noun, given string, candidates []ref) (ref, error) {
	found := slices.DeleteFunc(slices.Clone(candidates), func(r ref) bool { return given != "" && !client.Names(given, p.inv.Path(r)) })
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(candidates) == 0:
		return ref{}, refusal("%s: the account sees no %s at all; make one, or check its permissions", field, noun)
	case len(found) == 0:
		return ref{}, refusal("%s: there is no %s %q; vCenter has %s", field, noun, given, p.paths(candidates))
	case given == "":
		return ref{}, refusal("%s: there is more than one %s, so one must be named: %s", field, noun, p.paths(found))
	default:
		return ref{}, refusal("%s: %q names more than one %s; write the path of one: %s", field, given, noun, p.paths(found))
	}
}

func (p *finder) paths(refs []ref) string {
	paths := make([]string, len(refs))
	for i, r := range refs {
		paths[i] = p.inv.Path(r)
	}
	return someOf(paths)
}

func someOf(words []string) string {
	const most = 10
	slices.Sort(words)
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return strings.Join(words, ", ")
}

func (p *finder) findDatacenter(given string) (err error) {
	candidates := p.all("Datacenter")
	if given == "" && len(p.Datacenters) > 0 {
		candidates = slices.DeleteFunc(candidates, func(r ref) bool {
			return !slices.ContainsFunc(p.Datacenters, func(configured string) bool { return slices.Contains(p.inv.DatacentersNamed(configured), r) })
		})
		if all := p.all("Datacenter"); len(candidates) == 0 && len(all) > 0 {
			return refusal("datacenter: the credentials name only %s, but vCenter has %s; correct datacenters in the config, or GOVC_DATACENTER",
				strings.Join(p.Datacenters, ", "), p.paths(all))
		}
	}
	p.datacenter, err = p.find("datacenter", "datacenter", given, candidates)
	return err
}

func (ms *machines) noteDefaultDatacenter(inv *client.Inventory, all byID) {
	p := &finder{Session: ms.Session, inv: inv}
	if p.findDatacenter("") != nil {
		return // There is no default.
	}
	datacenter := inv.Path(p.datacenter)
	for id, seen := range all {
		seen.State.inDefaultDatacenter = seen.State.Datacenter == datacenter
		all[id] = seen
	}
}

// elsewhere reports whether a VM is outside the datacenter or the folder in which want would be created.
func elsewhere(want, have machine) bool {
	if have.vm == nil {
		return false // A clone that is under way has no place yet.
	}
	inDatacenter := have.inDefaultDatacenter
	if want.Datacenter != "" {
		inDatacenter = client.Names(want.Datacenter, have.Datacenter)
	}
	inFolder := have.Folder == have.Datacenter+"/vm"
	if want.Folder != "" {
		inFolder = client.Names(want.Folder, have.Folder)
	}
	return !inDatacenter || !inFolder
}

func (p *finder) findFolder(given string) (ref, error) {
	top := p.inv.Path(p.datacenter) + "/vm"
	return p.find("folder", "folder", given, slices.DeleteFunc(p.all("Folder"), func(r ref) bool {
		at := p.inv.Path(r)
		return at != top && (given == "" || !strings.HasPrefix(at, top+"/"))
	}))
}

// findPool takes, if none is given, the pool at the top of the only cluster or host.
func (p *finder) findPool(want *machine) (ref, error) {
	pools := slices.DeleteFunc(p.all("ResourcePool"), func(r ref) bool {
		return want.Pool == "" && p.inv.Entities[r].Parent.Type == "ResourcePool"
	})
	if want.role.ComputeCluster == "" {
		return p.find("resourcePool", "resource pool", want.Pool, pools)
	}
	cluster, err := p.find("the failure domain's computeCluster", "cluster", want.role.ComputeCluster, p.all(clusterType, "ComputeResource"))
	if err != nil {
		return ref{}, err
	}
	pools = slices.DeleteFunc(pools, func(r ref) bool { return computeOf(p.inv, r) != cluster })
	return p.find("resourcePool", "resource pool of "+p.inv.Path(cluster), want.Pool, pools)
}

// computeOf returns the cluster or the lone host that a pool or a host belongs to.
func computeOf(inv *client.Inventory, r ref) ref {
	for r != (ref{}) && !strings.HasSuffix(r.Type, "ComputeResource") {
		r = inv.Entities[r].Parent
	}
	return r
}

// findDatastore chooses, if none is given, among those that the pool's hosts can reach.
func (p *finder) findDatastore(ctx context.Context, given string, pool ref, policy *types.VirtualMachineDefinedProfileSpec) (ref, error) {
	candidates := p.all("Datastore")
	if given == "" && len(candidates) > 1 {
		var compute mo.ComputeResource
		if err := property.DefaultCollector(p.Vim).RetrieveOne(ctx, computeOf(p.inv, pool), []string{"datastore"}, &compute); err != nil {
			return ref{}, failedTo("reading the datastores of "+p.inv.Path(pool), err)
		}
		candidates = slices.DeleteFunc(candidates, func(r ref) bool { return !slices.Contains(compute.Datastore, r) })
	}
	named, err := p.find("datastore", "datastore", given, candidates)
	if policy == nil || err != nil && (given != "" || len(candidates) == 0) {
		return named, err
	}
	suitable, err := p.compatibleDatastores(ctx, policy, candidates)
	switch {
	case err != nil:
		return ref{}, failedTo("checking the storage policy", err)
	case len(suitable) == 0:
		return ref{}, refusal("storagePolicyName: it suits none of the datastores %s", p.paths(candidates))
	case given == "":
		return suitable[rand.N(len(suitable))], nil
	case !slices.Contains(suitable, named):
		return ref{}, refusal("datastore: %q does not suit the storage policy; these do: %s", given, p.paths(suitable))
	default:
		return named, nil
	}
}

func (p *finder) compatibleDatastores(ctx context.Context, policy *types.VirtualMachineDefinedProfileSpec, datastores []ref) ([]ref, error) {
	service, err := p.StoragePolicies(ctx)
	if err != nil {
		return nil, err
	}
	hubs := make([]pbmtypes.PbmPlacementHub, len(datastores))
	for i, r := range datastores {
		hubs[i] = pbmtypes.PbmPlacementHub{HubType: r.Type, HubId: r.Value}
	}
	result, err := service.CheckRequirements(ctx, hubs, nil, []pbmtypes.BasePbmPlacementRequirement{
		&pbmtypes.PbmPlacementCapabilityProfileRequirement{ProfileId: pbmtypes.PbmProfileId{UniqueId: policy.ProfileId}},
	})
	compatible := result.CompatibleDatastores()
	return slices.DeleteFunc(slices.Clone(datastores), func(r ref) bool {
		return !slices.ContainsFunc(compatible, func(hub pbmtypes.PbmPlacementHub) bool { return hub.HubId == r.Value })
	}), err
}

// policies are the storage policies of a VM's own files and of its disks. Each is nil if there is none.
type policies struct {
	home, disks *types.VirtualMachineDefinedProfileSpec
}

// findPolicies lets either of the spec's two policies stand for the other.
func (p *finder) findPolicies(ctx context.Context, m *machine) (policies, error) {
	if m.StoragePolicy == "" && m.CryptoProfile == "" {
		return policies{}, nil
	}
	service, err := p.StoragePolicies(ctx)
	if err != nil {
		return policies{}, err
	}
	known, err := service.ProfileMap(ctx)
	if err != nil {
		return policies{}, failedTo("reading the storage policies", err)
	}
	ids := map[string]string{}
	for _, profile := range known.Profile {
		ids[profile.GetPbmProfile().Name] = profile.GetPbmProfile().ProfileId.UniqueId
	}
	for _, named := range []option{{key: "storagePolicyName", value: m.StoragePolicy}, {key: "cryptoProfile", value: m.CryptoProfile}} {
		if named.value != "" && ids[named.value] == "" {
			return policies{}, refusal("%s: there is no storage policy %q; vCenter has %s", named.key, named.value, someOf(slices.Collect(maps.Keys(ids))))
		}
	}
	return policies{
		home:  &types.VirtualMachineDefinedProfileSpec{ProfileId: ids[cmp.Or(m.CryptoProfile, m.StoragePolicy)]},
		disks: &types.VirtualMachineDefinedProfileSpec{ProfileId: ids[cmp.Or(m.StoragePolicy, m.CryptoProfile)]},
	}, nil
}

func profileOf(policy *types.VirtualMachineDefinedProfileSpec) []types.BaseVirtualMachineProfileSpec {
	if policy == nil {
		return nil
	}
	return []types.BaseVirtualMachineProfileSpec{policy}
}

// findKey looks for the key with the default key provider.
func (p *finder) findKey(ctx context.Context, id string) (types.CryptoKeyId, error) {
	var provider string
	manager, err := crypto.GetManagerKmip(p.Vim)
	if err == nil {
		provider, err = manager.GetDefaultKmsClusterID(ctx, nil, true)
	}
	if err == nil && provider == "" {
		return types.CryptoKeyId{}, refusal("cryptoKeyID: vCenter has no default key provider; set one")
	}
	return types.CryptoKeyId{KeyId: id, ProviderId: &types.KeyProviderId{Id: provider}}, failedTo("cryptoKeyID: finding the default key provider", err)
}
