package cli

import (
	"slices"
	"testing"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
)

// TestEveryKindDeclaresTheKindsThatItUses guards deletes: a user that is not declared is not listed before one,
// so the plan cannot see that the resource is in use.
func TestEveryKindDeclaresTheKindsThatItUses(t *testing.T) {
	t.Parallel()
	for _, role := range roles {
		inMemoryAs(t, role, func(u *user) {
			u.runStage(creating)
			drivers, resources := u.observeEveryKind()
			links := 0
			for user, observed := range resources {
				for _, used := range slices.Concat(observed.Uses, observed.Attached) {
					links++
					showsItsUser := slices.Contains(resources[used].AttachedTo, user)
					if !showsItsUser && !slices.Contains(drivers[user.Kind].Uses, used.Kind) {
						u.t.Errorf("%s %s uses a %s; add that kind to its Traits.Uses", user.Kind, observed.Name, used.Kind)
					}
				}
			}
			if links == 0 {
				u.t.Errorf("no resource in the stack of the role %s uses another", role)
			}
		})
	}
}

// observeEveryKind lists the project with Plumb's own drivers.
func (u *user) observeEveryKind() (engine.Kinds, map[engine.Ref]engine.Observed) {
	config, _, err := cloudconfig.ParseCloudsYAML("clouds.yaml", u.cloud.CloudsYAML(), "")
	if err != nil {
		u.t.Fatal(err)
	}
	session, err := client.Connect(u.t.Context(), config, client.Options{Network: u.cloud.Network})
	if err != nil {
		u.t.Fatal(err)
	}
	defer session.Close()
	drivers, resources := engine.IndexKinds(openstack.Drivers(session)), map[engine.Ref]engine.Observed{}
	for name, driver := range drivers {
		listed, err := driver.List(u.t.Context(), engine.Query{})
		if err != nil {
			u.t.Fatalf("listing %s: %v", name, err)
		}
		for _, r := range listed {
			resources[engine.RefTo(name, r.ID)] = r.Observed
		}
	}
	return drivers, resources
}
