package guestinfo

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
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
			Addresses []string `json:"addresses"`
		} `json:"ethernets"`
	}
	text, err := networkOf(extraConfig[MetadataKey])
	if err != nil || yaml.Unmarshal(text, &network) != nil {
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
	text, err := networkOf(extraConfig[MetadataKey])
	if err != nil || yaml.Unmarshal(text, &network) != nil {
		return nil
	}
	for id, e := range network.Ethernets {
		e.Match, e.WakeOnLAN, e.AcceptRA = match{}, false, false
		network.Ethernets[id] = e
	}
	return network.Ethernets
}

// networkOf returns the network section of encoded metadata, which may be encoded once more.
func networkOf(encoded string) ([]byte, error) {
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	var outer struct {
		Network  json.RawMessage `json:"network"`
		Encoding string          `json:"network.encoding"`
	}
	if err := yaml.Unmarshal(text, &outer); err != nil {
		return nil, err
	}
	var inner []byte // which JSON reads from base64
	switch outer.Encoding {
	case "base64", "b64":
		err := json.Unmarshal(outer.Network, &inner)
		return inner, err
	case "gzip+base64", "gz+b64":
		if err := json.Unmarshal(outer.Network, &inner); err != nil {
			return nil, err
		}
		inflated, err := gzip.NewReader(bytes.NewReader(inner))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(io.LimitReader(inflated, largestNetwork))
	default:
		return outer.Network, nil
	}
}
