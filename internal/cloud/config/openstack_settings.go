package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/text/spelling"
)

// setting is one value, and the file and line or the variable that it came from.
type setting struct{ value, origin string }

// region is an entry of a cloud's regions, with the keys that apply only there.
type region struct {
	name   string
	values *node
}

// settings gathers the layers that make up one cloud: profile, clouds.yaml, secure.yaml, region and environment.
type settings struct {
	cloud   string // empty if there is only the environment
	values  map[string]setting
	regions []region
	// expected is what the token must turn out to be for.
	expected []Expectation

	warnings []string
	problems []error
}

func newSettings() *settings { return &settings{values: map[string]setting{}} }

func (s *settings) get(key string) string { return s.values[key].value }

func (s *settings) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

func (s *settings) failf(format string, args ...any) {
	s.problems = append(s.problems, fmt.Errorf(format, args...))
}

func (s *settings) err() error { return errors.Join(s.problems...) }

// addFile checks the keys at the top of a file and returns what stands under the one wanted.
func (s *settings) addFile(root *node, wanted string) *node {
	s.warnOfRepeats(root)
	for _, m := range root.entries() {
		// Other tools keep sections of their own here, and people keep anchors, so only near misses are worth a word.
		if !slices.Contains(fileKeys, m.key) && spelling.Suggest(m.key, []string{wanted}) != "" {
			s.warnf("%s: unknown key %s; did you mean %q?", m.origin, m.label(), wanted)
		} else if slices.Contains(honouredKeys, canonical(m.key)) {
			s.warnf("%s: %s is ignored outside a cloud; indent it under one", m.origin, m.key)
		}
	}
	m, _ := root.find(wanted)
	s.wantMapping(m)
	s.warnOfRepeats(m.value)
	return m.value
}

func (s *settings) wantMapping(m member) {
	if m.value != nil && !m.value.is(mapping) {
		s.failf("%s: %s must hold keys and values; check the indentation, and that a space follows each colon", m.origin, m.label())
	}
}

func (s *settings) warnOfRepeats(n *node) {
	seen := map[string]bool{}
	for _, m := range n.entries() {
		if seen[m.key] {
			s.warnf("%s: %s is given twice; the last one counts", m.origin, m.label())
		}
		seen[m.key] = !m.merged
	}
}

// addCloud lays the keys of one entry over those already there. A key counts inside auth or beside it.
func (s *settings) addCloud(entry *node) {
	s.addKeys(entry)
	auth, _ := entry.find("auth")
	s.wantMapping(auth)
	s.addKeys(auth.value)
	if regions, ok := entry.find("regions"); ok {
		s.addRegions(regions)
	}
}

func (s *settings) addKeys(n *node) {
	s.warnOfRepeats(n)
	last := map[string]int{}
	for i, m := range n.entries() {
		last[m.key] = i
	}
	for i, m := range n.entries() {
		if last[m.key] == i {
			s.addKey(m)
		}
	}
}

func (s *settings) addKey(m member) {
	switch key := canonical(m.key); {
	case key == "region_name" && m.value != nil && (m.value.is(list) || strings.Contains(m.value.text, ",")):
		s.addRegions(m)
	case slices.Contains(honouredKeys, key):
		if m.value == nil {
			return
		}
		if !m.value.is(scalar) {
			s.failf("%s: %s must be a single value; put it in quotes if it begins with [ or {", m.origin, m.key)
		}
		s.values[key] = setting{m.value.text, m.origin}
	case unhonouredKey.MatchString(key):
		s.warnf("%s: Plumb does not honour %s; it takes each endpoint from interface and region_name, or from <service>_endpoint_override, and logs in to a project", m.origin, m.key)
	case slices.Contains(structuralKeys, key), slices.Contains(irrelevantKeys, key):
	default:
		s.warnOfUnknown(m, key)
	}
}

var suggestedKeys = slices.Concat(honouredKeys, structuralKeys, irrelevantKeys)

func (s *settings) warnOfUnknown(m member, key string) {
	if irrelevantSuffix.MatchString(key) {
		// A misspelt service's override has a known ending, yet is no other service's key.
		service, _, _ := strings.Cut(key, "_endpoint_override")
		if meant := spelling.Suggest(service, overriddenServices); meant != "" && service != key && service != "volumev2" {
			s.warnf("%s: unknown key %s; did you mean %q?", m.origin, m.label(), meant+"_endpoint_override")
		}
		return
	}
	if meant := spelling.Suggest(strings.TrimPrefix(strings.ToLower(key), "os_"), suggestedKeys); meant != "" {
		s.warnf("%s: unknown key %s; did you mean %q?", m.origin, m.label(), meant)
		return
	}
	s.warnf("%s: unknown key %s is ignored", m.origin, m.label())
}

var overriddenServices = []string{"network", "compute", "block_storage", "volume", "image", "identity", "load_balancer"}

func (s *settings) addRegions(m member) {
	s.regions = nil
	if m.value.is(scalar) {
		for name := range strings.SplitSeq(m.value.text, ",") {
			s.regions = append(s.regions, region{name: strings.TrimSpace(name)})
		}
		return
	}
	if m.value == nil {
		return
	}
	valid := m.value.is(list)
	for _, item := range m.value.items {
		switch name, values := item.get("name"), item.get("values"); {
		case item.is(scalar):
			s.regions = append(s.regions, region{name: item.text})
		case name.is(scalar) && (values == nil || values.is(mapping)):
			s.regions = append(s.regions, region{name: name.text, values: values})
		default:
			valid = false
		}
	}
	if !valid {
		s.failf("%s: %s must be a list of names, or of entries with a name and values", m.origin, m.key)
	}
}

// chooseRegion settles on the region asked for, else region_name, else the first of regions, and adds its keys.
func (s *settings) chooseRegion(asked string) {
	regions := s.regions
	if named := s.get("region_name"); named != "" {
		if !slices.ContainsFunc(regions, func(r region) bool { return r.name == named }) {
			regions = append(regions, region{name: named})
		}
		if asked == "" {
			asked = named
		}
	}
	var names []string
	for _, r := range regions {
		if asked == "" || r.name == asked {
			s.addCloud(r.values)
			s.values["region_name"] = setting{value: r.name}
			return
		}
		names = append(names, r.name)
	}
	if len(names) > 0 {
		s.failf("OS_REGION_NAME is %q, but cloud %q has only %s; unset it, or list it under the cloud's regions", asked, s.cloud, quoted(names))
	}
}

func quoted(names []string) string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(all, ", ")
}
