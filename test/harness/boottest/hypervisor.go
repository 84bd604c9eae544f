package boottest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// Guest is the machine that runs one of the cloud's servers.
type Guest struct {
	// Name is short enough for a link, and is never used twice.
	Name string
	// Server is the server's name without the cluster's, ID its id, and Image the name of its image, if it has one.
	Server, ID, Image string
	// MAC and Address are those of its port.
	MAC, Address string
	// Folder holds its disks, and in drive the files of its config drive.
	Folder string
	// Volumes are the ids of those that are attached.
	Volumes []string

	port    string
	running bool
}

// Driver runs guests.
type Driver interface {
	// Start boots a guest from the disks that it had, if any. The host's end of its network link gets the guest's name.
	Start(*Guest) error
	// Stop cuts the power, and removes the link.
	Stop(*Guest) error
	// Attach and Detach follow a change to the guest's Volumes.
	Attach(guest *Guest, volume string) error
	Detach(guest *Guest, volume string) error
	// Log returns the end of what the guest has logged.
	Log(*Guest) string
}

// Guests returns those whose servers' names have the prefix, in the order of those names.
func (h *Host) Guests(prefix string) []*Guest {
	var found []*Guest
	for _, guest := range h.guests {
		if strings.HasPrefix(guest.Server, prefix) {
			found = append(found, guest)
		}
	}
	slices.SortFunc(found, func(a, b *Guest) int { return strings.Compare(a.Server, b.Server) })
	return found
}

// PowerOff stops a guest without warning. The cloud does not learn of it.
func (h *Host) PowerOff(guest *Guest) {
	h.t.Helper()
	if guest.running {
		h.network.unplug(guest)
		h.must(h.driver.Stop(guest))
		guest.running = false
	}
}

// PowerOn boots a guest that is off.
func (h *Host) PowerOn(guest *Guest) {
	h.t.Helper()
	h.t.Logf("booting %s at %s", guest.Server, guest.Address)
	h.must(h.driver.Start(guest))
	guest.running = true
	h.network.plug(guest)
}

// sync makes the guests and the network equal to the cloud's.
func (h *Host) sync() {
	if cloudtest.OnLab() && time.Since(h.synced) < 3*time.Second {
		return // Its lists cost CPU time that the guests need.
	}
	// Nova stops a machine before it lets go of the server.
	servers := slices.DeleteFunc(h.Cloud.List(cloudtest.Server), func(server cloudtest.Resource) bool {
		return server.Text("OS-EXT-STS:task_state") == "deleting"
	})
	for id, guest := range h.guests {
		if !slices.ContainsFunc(servers, func(server cloudtest.Resource) bool { return server.ID() == id }) {
			h.PowerOff(guest)
			delete(h.guests, id)
		}
	}
	h.network.sync()
	for _, server := range servers {
		guest := h.guests[server.ID()]
		switch {
		case guest != nil:
			h.syncVolumes(guest, server)
		case server.Text("status") == "ACTIVE":
			h.create(server)
		}
	}
	h.synced = time.Now()
}

func (h *Host) syncVolumes(guest *Guest, server cloudtest.Resource) {
	before := guest.Volumes
	guest.Volumes = server.Texts("os-extended-volumes:volumes_attached.id")
	for _, volume := range before {
		if !slices.Contains(guest.Volumes, volume) {
			h.must(h.driver.Detach(guest, volume))
		}
	}
	for _, volume := range guest.Volumes {
		if !slices.Contains(before, volume) {
			h.must(h.driver.Attach(guest, volume))
		}
	}
}

func (h *Host) create(server cloudtest.Resource) {
	ports := h.Cloud.Query(cloudtest.Port, "device_id="+server.ID())
	if len(ports) == 0 {
		return
	}
	port, name := ports[0], "g"+server.ID()[:8]
	guest := &Guest{
		Name: name, Server: strings.TrimSuffix(server.Name(), "-"+strings.ReplaceAll(Cluster, ".", "-")), ID: server.ID(),
		Folder: filepath.Join(h.folder, "guests", name), MAC: port.Text("mac_address"), Address: port.Text("fixed_ips.ip_address"), port: port.ID(),
	}
	if image := server.Text("image.id"); image != "" {
		guest.Image = h.Cloud.Call(http.MethodGet, h.Cloud.URL(cloudtest.Image)+"/"+image, "").Text("name")
	}
	userData, err := base64.StdEncoding.DecodeString(h.Cloud.Admin.Call(http.MethodGet, server.URL, "").Text("server.OS-EXT-SRV-ATTR:user_data"))
	h.must(err)

	drive := filepath.Join(guest.Folder, "drive/openstack/latest")
	h.write(drive+"/user_data", userData)
	h.write(drive+"/meta_data.json", fmt.Appendf(nil, `{"uuid": %q, "name": %q, "hostname": %[2]q}`, guest.ID, server.Name()))
	h.write(drive+"/network_data.json", fmt.Appendf(nil,
		`{"services": [], "links": [{"id": "eth0", "type": "phy", "ethernet_mac_address": %q, "mtu": 1442}], "networks": [{"id": "net", "link": "eth0", %s}]}`,
		guest.MAC, h.network.addressing(port)))

	h.guests[guest.ID] = guest
	h.syncVolumes(guest, server)
	h.PowerOn(guest)
}
