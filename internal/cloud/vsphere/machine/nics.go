package machine

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/cloud/vsphere/guestinfo"
)

type nic struct {
	// network is a path where the inventory has one.
	network, mac string
	down         bool
}

func (n nic) String() string {
	if n.down {
		return n.network + " (" + n.mac + ", disconnected)"
	}
	return strings.TrimSuffix(n.network+" ("+n.mac+")", " ()")
}

// devicesOf returns the devices of one type in hardware order, which is not always the order of the list.
func devicesOf[T any](devices object.VirtualDeviceList) []types.BaseVirtualDevice {
	found := devices.Select(func(d types.BaseVirtualDevice) bool {
		_, ok := d.(T)
		return ok
	})
	slices.SortFunc(found, func(a, b types.BaseVirtualDevice) int {
		return cmp.Compare(a.GetVirtualDevice().Key, b.GetVirtualDevice().Key)
	})
	return found
}

var cardsOf = devicesOf[types.BaseVirtualEthernetCard]

func ethernet(d types.BaseVirtualDevice) *types.VirtualEthernetCard {
	return d.(types.BaseVirtualEthernetCard).GetVirtualEthernetCard()
}

func observeNIC(inv *client.Inventory, device types.BaseVirtualDevice, on bool) nic {
	card := ethernet(device)
	var network ref
	switch backing := card.Backing.(type) {
	case *types.VirtualEthernetCardNetworkBackingInfo:
		network = orNone(backing.Network)
	case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
		network = ref{Type: "DistributedVirtualPortgroup", Value: backing.Port.PortgroupKey}
	case *types.VirtualEthernetCardOpaqueNetworkBackingInfo:
		for r, entity := range inv.Entities {
			if r.Type == "OpaqueNetwork" && entity.Key == backing.OpaqueNetworkId {
				network = r
			}
		}
	}
	link := card.Connectable
	return nic{
		network: cmp.Or(inv.Path(network), inv.NetworkName(device)), mac: strings.ToLower(card.MacAddress),
		down: link != nil && (!link.StartConnected || on && !link.Connected),
	}
}

func networkStatus(inv *client.Inventory, m *machine) []api.NetworkStatus {
	var all []api.NetworkStatus
	for _, device := range cardsOf(m.vm.Config.Hardware.Device) {
		card := ethernet(device)
		status := api.NetworkStatus{MACAddr: card.MacAddress, NetworkName: inv.NetworkName(device)}
		status.Connected = m.isOn() && card.Connectable != nil && card.Connectable.Connected
		if m.isOn() && m.vm.Guest != nil {
			status.IPAddrs = addressesOf(card, m.vm.Guest.Net)
		}
		all = append(all, status)
	}
	return all
}

// addressesOf leaves out what the guest reports of its own interfaces, even of a bridge with the NIC's MAC address.
func addressesOf(card *types.VirtualEthernetCard, reports []types.GuestNicInfo) (addresses []string) {
	for _, report := range reports {
		if report.DeviceConfigId < 0 || report.DeviceConfigId != card.Key && !strings.EqualFold(report.MacAddress, card.MacAddress) {
			continue
		}
		for _, text := range report.IpAddress {
			if ip, err := netip.ParseAddr(text); err == nil && ip.IsGlobalUnicast() && !slices.Contains(addresses, text) {
				addresses = append(addresses, text)
			}
		}
	}
	return addresses
}

// keepsNICs reports whether the guest keeps every interface that it has, on its network.
func keepsNICs(have, want *machine) bool {
	same := func(a, b nic) bool { return a.mac == b.mac && a.network == b.network }
	return len(want.NICs) >= len(have.NICs) && slices.EqualFunc(have.NICs, want.NICs[:len(have.NICs)], same)
}

// losesNICs ties the metadata to the change of NICs that it describes, so that it is not written without that.
func losesNICs(have, want *machine) bool { return !have.isOff() && !keepsNICs(have, want) }

// keepsSettings reports whether the guest can do with the network settings of its first boot. cloud-init applies
// them once for each instance, so a restart would not bring it others.
func keepsSettings(have, want *machine) bool {
	return have.Guest == "" || !guestinfo.Reconfigures(have.Guest.keys(), want.Guest.keys())
}

// missingAddresses warns of static addresses that a guest lacks, once it reports any address.
func (m *machine) missingAddresses(reported []string) string {
	if len(reported) == 0 {
		return ""
	}
	return address.Lacking(guestinfo.StaticAddresses(m.Guest.keys()), reported)
}

// changeNICs takes the first cards, which are as have says, to what is wanted, and removes the others.
func (p *finder) changeNICs(ctx context.Context, spec *request, cards []types.BaseVirtualDevice, have, want []nic, on bool) error {
	for _, card := range cards[min(len(have), len(want)):] {
		spec.change(types.VirtualDeviceConfigSpecOperationRemove, card)
	}
	for i, w := range want {
		var device types.BaseVirtualDevice
		operation, was := types.VirtualDeviceConfigSpecOperationAdd, nic{}
		switch {
		case i >= len(have):
			device = &types.VirtualVmxnet3{}
			ethernet(device).Key, ethernet(device).AddressType = spec.newKey(), string(types.VirtualEthernetCardMacTypeGenerated)
		case have[i] != w:
			operation, device, was = types.VirtualDeviceConfigSpecOperationEdit, copyOf(cards[i]), have[i]
		default:
			continue
		}
		card := ethernet(device)
		card.Connectable = &types.VirtualDeviceConnectInfo{StartConnected: true, Connected: on, AllowGuestControl: true}
		if w.mac != was.mac {
			card.MacAddress, card.AddressType = w.mac, string(types.VirtualEthernetCardMacTypeManual)
		}
		if w.network != was.network {
			network, err := p.find(fmt.Sprintf("network.devices[%d].networkName", i), "network", w.network, p.all("Network", "DistributedVirtualPortgroup", "OpaqueNetwork"))
			if err != nil {
				return err
			}
			if card.Backing, err = p.backingOf(ctx, network); err != nil {
				return failedTo("reading the network "+w.network, err)
			}
			card.ExternalId, card.SubnetId = "", "" // they name a port of the old network
		}
		spec.change(operation, device)
	}
	return nil
}

func (p *finder) backingOf(ctx context.Context, network ref) (types.BaseVirtualDeviceBackingInfo, error) {
	if network.Type != "Network" {
		return object.NewReference(p.Vim, network).(object.NetworkReference).EthernetCardBackingInfo(ctx)
	}
	backing := &types.VirtualEthernetCardNetworkBackingInfo{Network: &network}
	backing.DeviceName = client.Unescape(p.inv.Entities[network].Name)
	return backing, nil
}

// metadata is the value of guestinfo.metadata, which names the guest and configures its network.
type metadata string

// undecidedMAC stands in for the address of a NIC that has yet to be created.
const undecidedMAC = "00:00:00:00:00:00"

func (m *machine) metadataFor(nics []nic) (metadata, error) {
	macs := slices.Repeat([]string{undecidedMAC}, len(m.network.Devices))
	for i, n := range nics {
		macs[i] = cmp.Or(n.mac, undecidedMAC)
	}
	text, err := guestinfo.Metadata(m.Name, m.network, macs)
	return metadata(guestinfo.Encode(guestinfo.MetadataKey, text)[guestinfo.MetadataKey]), err
}

func (m metadata) keys() notes {
	return notes{guestinfo.MetadataKey: string(m), guestinfo.MetadataKey + guestinfo.EncodingSuffix: "base64"}
}

func (m metadata) String() string {
	if m == "" {
		return ""
	}
	static := strings.Join(guestinfo.StaticAddresses(m.keys()), ", ")
	return cmp.Or(static, "no static address") + " (metadata " + shortHash(string(m)) + ")"
}
