package verify

import (
	"context"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
)

// octaviaAnswers reports whether the cloud has Octavia, and checks the provider, which has a default and so may have no line.
func (c *checker) octaviaAnswers(ctx context.Context) bool {
	providers, err := client.List[resource](ctx, c.session.LoadBalancer, "lbaas/providers", "providers", nil)
	if err != nil && engine.ClassOf(err) == engine.NoService {
		c.Reportf(0, ini.Warning, "no Service can get a load balancer: %v; enabled=false in [LoadBalancer] says that none is wanted", err)
		return false
	}
	setting := ini.Setting{Key: "lb-provider", Line: c.Line("LoadBalancer", "", "lb-provider")}
	switch provider := c.conf.LoadBalancer.Provider; {
	case err != nil || provider == "" || slices.Contains(names(providers), provider):
	case setting.Line == 0:
		err = wrong("is " + provider + " by default, which the cloud lacks; set it in [LoadBalancer]" + offer(names(providers)))
	default:
		err = wrong("names no provider of the cloud; set it" + offer(names(providers)))
	}
	c.report(setting, err)
	return true
}

func (c *checker) flavor(ctx context.Context, s ini.Setting) error {
	flavors, err := client.List[resource](ctx, c.session.LoadBalancer, "lbaas/flavors", "flavors", nil)
	if err == nil && !slices.ContainsFunc(flavors, func(f resource) bool { return f.ID == s.Value && f.Enabled }) {
		return wrong("names no enabled flavor of Octavia's; take the id from `openstack loadbalancer flavor list`")
	}
	return err
}

func (c *checker) zone(ctx context.Context, s ini.Setting) error {
	zones, err := client.List[resource](ctx, c.session.LoadBalancer, "lbaas/availabilityzones", "availability_zones", nil)
	enabled := names(slices.DeleteFunc(zones, func(z resource) bool { return !z.Enabled }))
	switch {
	case err != nil || slices.Contains(enabled, s.Value):
		return err
	case len(enabled) == 0:
		return wrong("cannot be used, because Octavia has no zones of its own here; remove the key")
	default:
		return wrong("names no enabled zone of Octavia's; set it" + offer(enabled))
	}
}

func (*checker) tlsReference(context.Context, ini.Setting) error {
	return ini.Remark{Severity: ini.Note, Text: "is not checked here; Octavia does that when it creates a listener"}
}

func offer(choices []string) string { return " to one of " + strings.Join(choices, ", ") }
