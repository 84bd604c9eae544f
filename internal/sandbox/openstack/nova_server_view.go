package openstack

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"
)

type serverView struct {
	summary
	Status         string                     `json:"status"`
	ProjectID      string                     `json:"tenant_id"`
	UserID         string                     `json:"user_id"`
	Metadata       metadata                   `json:"metadata"`
	HostID         string                     `json:"hostId"`
	Image          any                        `json:"image"`  // a reference, or "" with a boot volume
	Flavor         any                        `json:"flavor"` // a reference, or a flavorCopy in later versions
	Created        string                     `json:"created"`
	Updated        string                     `json:"updated"`
	Addresses      map[string][]serverAddress `json:"addresses"`
	AccessIPv4     string                     `json:"accessIPv4"`
	AccessIPv6     string                     `json:"accessIPv6"`
	DiskConfig     string                     `json:"OS-DCF:diskConfig"`
	Progress       int                        `json:"progress"`
	Zone           string                     `json:"OS-EXT-AZ:availability_zone"`
	ConfigDrive    string                     `json:"config_drive"`
	KeyName        nullString                 `json:"key_name"`
	LaunchedAt     nullString                 `json:"OS-SRV-USG:launched_at"`
	TerminatedAt   nullString                 `json:"OS-SRV-USG:terminated_at"`
	Task           nullString                 `json:"OS-EXT-STS:task_state"`
	State          vmState                    `json:"OS-EXT-STS:vm_state"`
	PowerState     int                        `json:"OS-EXT-STS:power_state"`
	Volumes        []attachedVolume           `json:"os-extended-volumes:volumes_attached"`
	Locked         *bool                      `json:"locked,omitempty"`
	LockedReason   *nullString                `json:"locked_reason,omitempty"`
	SecurityGroups []groupName                `json:"security_groups,omitempty"`
	Fault          *serverFault               `json:"fault,omitempty"`
	Description    *nullString                `json:"description,omitempty"`
	Tags           []string                   `json:"tags,omitzero"`
	ServerGroups   []string                   `json:"server_groups,omitzero"`
	Host           *nullString                `json:"OS-EXT-SRV-ATTR:host,omitempty"`
	UserData       *nullString                `json:"OS-EXT-SRV-ATTR:user_data,omitempty"`
}

type reference struct {
	ID    string `json:"id"`
	Links []link `json:"links"`
}

// flavorCopy has no id, as the flavor may be gone or have changed since.
type flavorCopy struct {
	Name       string   `json:"original_name"`
	VCPUs      int      `json:"vcpus"`
	RAM        int      `json:"ram"`
	Disk       int      `json:"disk"`
	Ephemeral  int      `json:"ephemeral"`
	Swap       int      `json:"swap"`
	ExtraSpecs metadata `json:"extra_specs"`
}

type serverAddress struct {
	Version int        `json:"version"`
	Address netip.Addr `json:"addr"`
	Type    string     `json:"OS-EXT-IPS:type"`
	MAC     string     `json:"OS-EXT-IPS-MAC:mac_addr"`
}

type attachedVolume struct {
	ID                  string `json:"id"`
	DeleteOnTermination bool   `json:"delete_on_termination"`
}

type groupName struct {
	Name string `json:"name"`
}

type serverFault struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Created string `json:"created"`
}

func (c *call) summarizeServer(v server) summary {
	return summary{v.ID, v.Name, c.novaLinks("servers", v.ID)}
}

func (c *call) viewServer(v server) serverView {
	ports := unordered(c, c.portsByDevice.find(v.ID))
	view := serverView{
		summary: c.summarizeServer(v), Status: v.status(), ProjectID: v.ProjectID, UserID: v.UserID,
		Metadata: v.Metadata.merged(nil), Image: "", Flavor: reference{v.Flavor.ID, c.novaLinks("flavors", v.Flavor.ID)[1:]},
		Created: v.Created.Format(wholeSeconds), Updated: v.Updated.Format(wholeSeconds), LaunchedAt: zonelessTime(v.Launched),
		Addresses: map[string][]serverAddress{}, DiskConfig: "MANUAL", Zone: cmp.Or(v.Host.Zone, v.RequestedZone),
		KeyName: v.KeyName, Task: nullString(v.Task), State: v.State, PowerState: v.powerState(),
		SecurityGroups: c.groupNames(ports),
		Volumes: unordered(c, mapSlice(c.volumesByServer.find(v.ID), func(vol volume) attachedVolume {
			return attachedVolume{vol.ID, vol.Attachment.DeleteOnTermination}
		})),
		Fault:        only(v.Fault != "", serverFault{500, v.Fault, v.Updated.Format(wholeSeconds)}),
		Description:  only(c.minor >= novaDescriptions, v.Description),
		Locked:       only(c.minor >= novaLocks, v.Lock.Held),
		LockedReason: only(c.minor >= novaLockReasons, v.Lock.Reason),
		Host:         only(c.isAdmin(), nullString(v.Host.Name)),
		UserData:     only(c.isAdmin(), v.UserData),
	}
	if v.State != vmBuilding {
		view.Addresses = c.serverAddresses(ports)
	}
	if v.Host.Name != "" {
		view.HostID = fmt.Sprintf("%x", sha256.Sum224([]byte(v.ProjectID+v.Host.Name)))
	}
	if v.ImageID != "" {
		view.Image = reference{v.ImageID, c.novaLinks("images", v.ImageID)[1:]}
	}
	if v.ConfigDrive {
		view.ConfigDrive = "True"
	}
	if c.minor >= novaTags {
		view.Tags = unordered(c, v.Tags)
	}
	if f := v.Flavor; c.minor >= novaEmbeddedFlavor {
		view.Flavor = flavorCopy{Name: f.Name, VCPUs: f.VCPUs, RAM: f.RAM, Disk: f.Disk, Ephemeral: f.Ephemeral, Swap: f.Swap, ExtraSpecs: f.ExtraSpecs.merged(nil)}
	}
	return view
}

// groupNames names a group once for each port that has it.
func (c *call) groupNames(ports []port) []groupName {
	var names []groupName
	for _, p := range ports {
		for _, id := range p.SecurityGroups {
			names = append(names, groupName{c.groups.at(id).Name})
		}
	}
	return unordered(c, names)
}

// serverAddresses lists the ports' addresses by the name of their network.
func (c *call) serverAddresses(ports []port) map[string][]serverAddress {
	byNetwork := map[string][]serverAddress{}
	for _, p := range ports {
		name := c.networks.at(p.NetworkID).Name
		for _, ip := range unordered(c, p.FixedIPs) {
			byNetwork[name] = append(byNetwork[name], serverAddress{int(c.subnets.at(ip.SubnetID).IPVersion), ip.Address, "fixed", p.MAC})
		}
		for _, f := range c.floatingIPsByPort.find(p.ID) {
			byNetwork[name] = append(byNetwork[name], serverAddress{4, f.Address, "floating", p.MAC})
		}
	}
	return byNetwork
}
