package guestinfo

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// largestNetwork bounds what is inflated, since whoever can edit a VM writes its metadata.
const largestNetwork = 1 << 20

// StaticAddresses returns the addresses that a VM's metadata configures, without their prefix lengths, by the names
// of their devices and then as written. As in the vSphere cloud provider, only metadata in plain base64 counts.
// Metadata that can't be read configures none.
func StaticAddresses(extraConfig map[string]string) []string {
	if extraConfig[MetadataKey+EncodingSuffix] != "base64" {
		return nil
	}
	var network struct {
		Ethernets map[string]struct {
			Addresses []string
		}
	}
	if readNetwork(extraConfig[MetadataKey], &network) != nil {
		return nil
	}
	var addresses []string
	for _, device := range slices.Sorted(maps.Keys(network.Ethernets)) {
		for _, cidr := range network.Ethernets[device].Addresses {
			address, _, _ := strings.Cut(cidr, "/")
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Reconfigures reports whether the metadata in next has a static address that have lacks, or other settings for a
// device that is in both. If have configures no device, nothing is known of the guest, and it reports false.
func Reconfigures(have, next map[string]string) bool {
	was, now := settingsOf(have), settingsOf(next)
	if len(was) == 0 {
		return false
	}
	for id, settings := range now {
		if old, kept := was[id]; kept && !reflect.DeepEqual(old, settings) {
			return true
		}
	}
	known := StaticAddresses(have)
	return slices.ContainsFunc(StaticAddresses(next), func(address string) bool { return !slices.Contains(known, address) })
}

// settingsOf leaves out what a spec does not set, since an adopted VM's metadata may differ in that.
func settingsOf(extraConfig map[string]string) map[string]ethernet {
	var network netplan
	if readNetwork(extraConfig[MetadataKey], &network) != nil {
		return nil
	}
	for id, e := range network.Ethernets {
		e.Match, e.WakeOnLAN, e.AcceptRA = match{}, false, false
		network.Ethernets[id] = e
	}
	return network.Ethernets
}

// readNetwork decodes the network section of encoded metadata, which may be encoded once more.
func readNetwork[T any](encoded string, network *T) error {
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}
	var outer struct {
		Network  yaml.Node
		Encoding string `yaml:"network.encoding"`
	}
	lastKeyWins := yaml.WithUniqueKeys(false) // as in cloud-init
	if err := yaml.Load(text, &outer, lastKeyWins); err != nil {
		return err
	}
	inner := base64.NewDecoder(base64.StdEncoding, strings.NewReader(outer.Network.Value))
	switch outer.Encoding {
	case "base64", "b64":
	case "gzip+base64", "gz+b64":
		if inner, err = gzip.NewReader(inner); err != nil {
			return err
		}
	default:
		return outer.Network.Load(network, lastKeyWins)
	}
	if text, err = io.ReadAll(io.LimitReader(inner, largestNetwork)); err != nil {
		return err
	}
	return yaml.Load(text, network, lastKeyWins)
}
