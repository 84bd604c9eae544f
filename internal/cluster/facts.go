package cluster

import (
	"crypto/sha256"
	"fmt"
	"slices"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// Facts are what a cluster's expansion depends on, and only the cloud can tell. The zero value knows nothing.
type Facts struct {
	// Provider is that of the API's load balancer, if it exists.
	Provider string
	// NeedsRootVolume has the names of the groups whose flavor has no disk.
	NeedsRootVolume map[string]bool
	// RetiredImage has the names of the groups whose image the cloud does not have.
	RetiredImage map[string]bool
	// KeptImages has the id of the image that a server or a root volume was created from, where the group's image is
	// retired or its name has moved to another build. Neither makes a server outdated.
	KeptImages map[engine.Key]string
}

// imageNote records on a server what its group's spec called the image.
const imageNote = "image"

func imageDigest(g *stored.InstanceGroup) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(g.Spec.Image)))
}

// Changes indexes a plan's changes.
type Changes map[engine.Key]*engine.Change

// IndexChanges returns the changes by their keys.
func IndexChanges(changes []*engine.Change) Changes {
	index := Changes{}
	for _, change := range changes {
		index[change.Key.Marked()] = change
	}
	return index
}

// Observed returns a part's resource, or nil if it has none.
func (c Changes) Observed(kind, name string) *engine.Observed {
	if change := c[engine.Key{Kind: kind, Name: name}.Marked()]; change != nil {
		return change.Observed
	}
	return nil
}

// Flavor returns a group's flavor, or nil if it was not found.
func (c Changes) Flavor(g *stored.InstanceGroup) *api.FlavorResourceStatus {
	return StatusOf[api.FlavorResourceStatus](c.Observed(kind.Flavor, lookupName(g.Name, g.Spec.MachineType)))
}

// Image returns a group's image, or nil if it was not found.
func (c Changes) Image(g *stored.InstanceGroup) *engine.Observed {
	return c.Observed(kind.Image, lookupName(g.Name, g.Spec.Image))
}

// Network returns the cluster's network, or nil if it does not exist.
func (c Changes) Network() *engine.Observed { return c.Observed(kind.Network, networkName) }

// ExternalNetwork returns that of the spec's router, or nil if there is none.
func (c Changes) ExternalNetwork() *engine.Observed { return c.Observed(kind.Network, externalName) }

// Subnet returns one of the cluster's subnets, or nil if it does not exist.
func (c Changes) Subnet(s stored.Subnet) *engine.Observed {
	return c.Observed(kind.Subnet, subnetRef(s.Name))
}

// Provider returns that of the API's load balancer, or "" if it does not exist.
func (c Changes) Provider() string {
	if balancer := StatusOf[api.LoadBalancerResourceStatus](c.Observed(kind.LoadBalancer, apiName)); balancer != nil {
		return balancer.Provider
	}
	return ""
}

// StatusOf returns a resource's status, or nil if there is no resource.
func StatusOf[T any](observed *engine.Observed) *T {
	if observed == nil {
		return nil
	}
	status, _ := observed.Status.(*T)
	return status
}

// FactsIn reads the facts from a plan for the cluster. Until a cluster has been built, a missing image is a mistake.
func (c Cluster) FactsIn(changes []*engine.Change, membership Membership, isBuilt bool) Facts {
	index := IndexChanges(changes)
	facts := Facts{Provider: index.Provider(), NeedsRootVolume: map[string]bool{}, RetiredImage: map[string]bool{}, KeptImages: map[engine.Key]string{}}
	for _, g := range c.Groups {
		var members []string
		for _, n := range membership.Numbers[g.Name] {
			members = append(members, MemberName(g.Name, n))
		}
		if flavor := index.Flavor(g); flavor != nil && flavor.Disk == 0 {
			// Some clouds let such a flavor boot from an image. A group that already runs that way stays so.
			facts.NeedsRootVolume[g.Name] = !slices.ContainsFunc(members, func(member string) bool {
				server := StatusOf[api.ServerResourceStatus](index.Observed(kind.Server, member))
				return server != nil && server.Flavor == flavor.Name && server.ImageID != ""
			})
		}
		lookup := index[engine.Key{Kind: kind.Image, Name: lookupName(g.Name, g.Spec.Image)}.Marked()]
		facts.RetiredImage[g.Name] = isBuilt && lookup != nil && lookup.Status == engine.Invalid
		for _, member := range members {
			facts.keepImage(index, g, member)
		}
	}
	return facts
}

func (f Facts) keepImage(index Changes, g *stored.InstanceGroup, member string) {
	var note string
	server := index.Observed(kind.Server, member)
	if server != nil {
		note = server.Stamp.Notes[imageNote]
	}
	// Without a note, there is no telling a moved name from an edited one.
	isUnedited := note == imageDigest(g) || (note == "" && f.RetiredImage[g.Name])
	keep := func(kind string, resource *engine.Observed, imageID string) {
		current := index.Image(g)
		isCurrent := current != nil && current.ID == imageID
		isUsable := resource.Phase != engine.Failed && resource.Phase != engine.Deleting
		if isUnedited && isUsable && !isCurrent && imageID != "" {
			f.KeptImages[engine.Key{Kind: kind, Name: member}] = imageID
		}
	}
	if status := StatusOf[api.ServerResourceStatus](server); status != nil {
		keep(kind.Server, server, status.ImageID)
	}
	volume := index.Observed(kind.Volume, member)
	if status := StatusOf[api.VolumeResourceStatus](volume); status != nil {
		keep(kind.Volume, volume, status.ImageID)
	}
}

// Forget is for a member whose server is deleted, and whose next one gets the spec's image.
func (f Facts) Forget(member string) {
	delete(f.KeptImages, engine.Key{Kind: kind.Server, Name: member})
	delete(f.KeptImages, engine.Key{Kind: kind.Volume, Name: member})
}

// keepImages applies [Facts.KeptImages] to a group's recipe. It looks a retired image up only if something needs it.
func (f Facts) keepImages(r *Recipe, g *stored.InstanceGroup) {
	var isNeeded bool
	keep := func(kind, name string, imageRef *string) {
		if id := f.KeptImages[engine.Key{Kind: kind, Name: name}]; id != "" && *imageRef != "" {
			*imageRef = engine.ByID(id)
		} else if *imageRef != "" {
			isNeeded = true
		}
	}
	for _, part := range r.Parts {
		switch object := part.Object.(type) {
		case *api.Server:
			keep(kind.Server, object.Name, &object.Spec.Resource.ImageRef)
		case *api.Volume:
			keep(kind.Volume, object.Name, &object.Spec.Resource.ImageRef)
		}
	}
	if f.RetiredImage[g.Name] && !isNeeded {
		r.Lookups = slices.DeleteFunc(r.Lookups, func(l Lookup) bool { return l.Kind == kind.Image })
	}
}

// notingImage adds [imageNote] to what a server is created with.
func notingImage(boot kind.Boot, g *stored.InstanceGroup) kind.Boot {
	return func(r *engine.Resolver) kind.Booting {
		booting := boot(r)
		booting.Notes[imageNote] = imageDigest(g)
		return booting
	}
}
