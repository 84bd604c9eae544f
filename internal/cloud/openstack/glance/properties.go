package glance

import (
	"strconv"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

const guestAgentKey = "hw_qemu_guest_agent"

type declared = api.ImageProperties

// properties joins the fields under spec.resource.properties to the free-form properties that Nova reads.
var properties = [...]struct {
	field, key string
	of         func(declared) string
}{
	{"architecture", "architecture", func(p declared) string { return p.Architecture }},
	{"hypervisorType", "hypervisor_type", func(p declared) string { return p.HypervisorType }},
	{"operatingSystem.distro", "os_distro", func(p declared) string { return p.OperatingSystem.Distro }},
	{"operatingSystem.version", "os_version", func(p declared) string { return p.OperatingSystem.Version }},
	{"hardware.cpuSockets", "hw_cpu_sockets", func(p declared) string { return count(p.Hardware.CPUSockets) }},
	{"hardware.cpuCores", "hw_cpu_cores", func(p declared) string { return count(p.Hardware.CPUCores) }},
	{"hardware.cpuThreads", "hw_cpu_threads", func(p declared) string { return count(p.Hardware.CPUThreads) }},
	{"hardware.cpuPolicy", "hw_cpu_policy", func(p declared) string { return p.Hardware.CPUPolicy }},
	{"hardware.cpuThreadPolicy", "hw_cpu_thread_policy", func(p declared) string { return p.Hardware.CPUThreadPolicy }},
	{"hardware.cdromBus", "hw_cdrom_bus", func(p declared) string { return p.Hardware.CDROMBus }},
	{"hardware.diskBus", "hw_disk_bus", func(p declared) string { return p.Hardware.DiskBus }},
	{"hardware.scsiModel", "hw_scsi_model", func(p declared) string { return p.Hardware.SCSIModel }},
	{"hardware.vifModel", "hw_vif_model", func(p declared) string { return p.Hardware.VIFModel }},
	{"hardware.rngModel", "hw_rng_model", func(p declared) string { return p.Hardware.RNGModel }},
	{"hardware.qemuGuestAgent", guestAgentKey, func(p declared) string { return flag(p.Hardware.QEMUGuestAgent) }},
}

// propertyValues has a value for each of properties, which is empty if the image lacks it.
type propertyValues [len(properties)]string

func propertyFields() []engine.Field[image] {
	fields := make([]engine.Field[image], len(properties))
	for n, p := range properties {
		fields[n] = engine.Scalar("properties."+p.field, engine.InPlace, func(i *image) *string { return &i.Properties[n] })
	}
	return fields
}

func desireProperties(spec declared) (values propertyValues) {
	for n, p := range properties {
		values[n] = p.of(spec)
	}
	return values
}

func observeProperties(raw map[string]string) (values propertyValues) {
	for n, p := range properties {
		values[n] = raw[p.key]
		if p.key == guestAgentKey {
			values[n] = canonicalFlag(values[n])
		}
	}
	return values
}

func (v propertyValues) byKey() map[string]string {
	set := map[string]string{}
	for n, p := range properties {
		if v[n] != "" {
			set[p.key] = v[n]
		}
	}
	return set
}

func count(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func flag(on *bool) string {
	if on == nil {
		return ""
	}
	return strconv.FormatBool(*on)
}

// canonicalFlag knows the spellings that Nova takes for a boolean.
func canonicalFlag(text string) string {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1":
		return "true"
	case "false", "f", "no", "n", "off", "0":
		return "false"
	default:
		return text
	}
}
