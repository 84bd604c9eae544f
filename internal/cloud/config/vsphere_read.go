package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/text/textfile"
)

// OpenVSphereConf is ReadVSphereConf for a file.
func OpenVSphereConf(path string, getenv func(string) string) (*VSphereConf, *ini.Reading) {
	data, failed := ReadConfigFile(path)
	if failed != nil {
		return &VSphereConf{}, failed
	}
	return ReadVSphereConf(path, data, getenv)
}

// ReadVSphereConf reads a vsphere.conf in either form, the files that it names and the VSPHERE_* variables.
// The result is never nil, but is of no use if the reading has a fatal finding.
// In either form, the reading has sections and keys under their INI names.
func ReadVSphereConf(name string, data []byte, getenv func(string) string) (*VSphereConf, *ini.Reading) {
	return readVSphereConf(name, data, getenv, false)
}

// LoadForSandbox is LoadVCenters for a caller that logs in to none of them. A file with no vCenter gives one entry, with just its Nodes.
func LoadForSandbox(path string, getenv func(string) string) (entries []VSphereEntry, warnings []string, err error) {
	conf := &VSphereConf{}
	data, reading := ReadConfigFile(path)
	if reading == nil {
		conf, reading = readVSphereConf(path, data, getenv, true)
	}
	return conf.VCenters, warningsOf(reading.Findings), reading.Findings.Err()
}

func warningsOf(findings ini.Findings) (warnings []string) {
	for _, f := range findings {
		if f.Severity == ini.Warning {
			warnings = append(warnings, f.String())
		}
	}
	return warnings
}

func readVSphereConf(name string, data []byte, getenv func(string) string, serverOptional bool) (*VSphereConf, *ini.Reading) {
	if len(data) > MaxCloudConfBytes {
		return &VSphereConf{}, unusable(name, "the file is over %d MiB, so it is no vsphere.conf; check its path", MaxCloudConfBytes>>20)
	}
	d := &vsphereBuilder{getenv: getenv, isYAML: isYAML(asText(data)), serverOptional: serverOptional}
	d.global.Section = globalSection
	if d.isYAML {
		d.readYAML(name, data)
	} else {
		d.Reading = d.table().Read(name, data)
	}
	conf := &VSphereConf{}
	if d.Findings.Err() == nil {
		d.readEnvironment()
		conf = d.resolve()
	}
	// What is wrong with a global key is found once for each vCenter.
	seen := map[ini.Finding]bool{}
	d.Findings = slices.DeleteFunc(d.Findings.Sorted(), func(f ini.Finding) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
	return conf, d.Reading
}

// vsphereBuilder is what the key table fills.
type vsphereBuilder struct {
	*ini.Reading
	isYAML, serverOptional bool
	getenv                 func(string) string

	global           connection
	vcenters         []*connection
	secretsDirectory string
	nodes            address.NodeRules
	labels           Labels
	// variables has the name of each that gave a key its value.
	variables map[place]string
}

// place is a key in a section.
type place struct{ section, label, key string }

// keyName returns a key's name in the form that the file has.
func (d *vsphereBuilder) keyName(key string) string {
	return d.inForm(key, yamlName(key))
}

// origin says what gave a section its value for a key: a variable, or a line of its own or of [Global].
func (d *vsphereBuilder) origin(under ini.Header, key string) (name string, line int) {
	places := []place{{under.Section, under.Label, key}}
	if under.Section == vcenterSection {
		places = append(places, place{globalSection, "", key})
	}
	for _, p := range places {
		if variable, ok := d.variables[p]; ok {
			return variable, 0
		}
		if line := d.Line(p.section, p.label, key); line != 0 {
			return d.keyName(key), line
		}
	}
	return d.keyName(key), 0
}

// reportKey reports on a key's value where it was given. The text completes a sentence that begins with the key.
func (d *vsphereBuilder) reportKey(under ini.Header, key string, severity ini.Severity, text string) {
	name, line := d.origin(under, key)
	d.Reportf(line, severity, "%s %s", name, text)
}

var (
	yamlSections  = regexp.MustCompile(`(?im)^\s*(\{(.*,)?\s*)?["']?(global|vcenter)["']?\s*:(\s|\{|$)`)
	iniLines      = regexp.MustCompile(`(?m)^\s*(\[\s*\pL|[\w-]+\s*=)`)
	openStackKeys = regexp.MustCompile(`(?im)^\s*(auth[-_]url|use[-_]clouds)\s*=`)
	vsphereLines  = regexp.MustCompile(`(?im)^\s*(\[\s*(VirtualCenter|Nodes|Labels|NSXT)\b|(server|datacenters|insecure[-_]flag|thumbprint)\s*=)`)
)

func asText(data []byte) []byte {
	if text, err := textfile.Decode("", data); err == nil {
		return []byte(text)
	}
	return data
}

// isYAML goes by appearance, not by what parses, so that a mistake is reported in the terms of the form that was meant.
func isYAML(text []byte) bool { return yamlSections.Match(text) || !iniLines.Match(text) }

// IsVSphereConf distinguishes a vsphere.conf from OpenStack's cloud.conf: by its keys, and failing those by its name.
func IsVSphereConf(name string, data []byte) bool {
	text := asText(data)
	named := strings.Contains(strings.ToLower(filepath.Base(name)), "vsphere")
	return !openStackKeys.Match(text) && (yamlSections.Match(text) || vsphereLines.Match(text) || named)
}
