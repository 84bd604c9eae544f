package openstack

import (
	"context"

	"plumb.dev/plumb/internal/cloud/openstack/client"
)

// Quota is a project's allowance of one resource.
type Quota struct {
	Limit int `json:"limit"`
	Used  int `json:"used"`
}

// Quotas holds a project's quotas by their names in OpenStack, such as cores or floatingip. It omits those without a limit.
type Quotas map[string]Quota

// ReadQuotas asks Nova, Cinder and Neutron. It omits the quotas of a service that does not show them.
// server_group_members applies to each group, so its Used is 0.
func ReadQuotas(ctx context.Context, s *client.Session) Quotas {
	quotas := Quotas{}
	quotas.readLimits(ctx, s.Compute, map[string]limitKeys{
		"instances":            {"maxTotalInstances", "totalInstancesUsed"},
		"cores":                {"maxTotalCores", "totalCoresUsed"},
		"ram":                  {"maxTotalRAMSize", "totalRAMUsed"},
		"server_groups":        {"maxServerGroups", "totalServerGroupsUsed"},
		"server_group_members": {limit: "maxServerGroupMembers"},
	})
	quotas.readLimits(ctx, s.Volume, map[string]limitKeys{
		"volumes":   {"maxTotalVolumes", "totalVolumesUsed"},
		"gigabytes": {"maxTotalVolumeGigabytes", "totalGigabytesUsed"},
	})
	network, _ := client.Get[Quotas](ctx, s.Network, client.Path("quotas", s.ProjectID, "details"), "quota")
	for name, quota := range network {
		if quota.Limit >= 0 {
			quotas[name] = quota
		}
	}
	return quotas
}

// limitKeys are where a quota is found among a service's absolute limits.
type limitKeys struct{ limit, used string }

func (q Quotas) readLimits(ctx context.Context, service *client.Service, keys map[string]limitKeys) {
	limits, _ := client.Get[struct {
		Absolute map[string]int `json:"absolute"`
	}](ctx, service, "limits", "limits")
	for name, key := range keys {
		if limit, shown := limits.Absolute[key.limit]; shown && limit >= 0 {
			q[name] = Quota{Limit: limit, Used: limits.Absolute[key.used]}
		}
	}
}
