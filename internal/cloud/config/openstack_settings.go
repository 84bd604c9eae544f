package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// setting is one value, and the file and line or the variable that it came from.
type setting struct{ value, origin string }

// region is an entry of a cloud's regions, with the keys that apply only there.
type region struct {
	name   string
	values *yamldoc.Node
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

// addFile checks the keys at the top of a file and returns the value of the wanted one.
func (s *settings) addFile(root *yamldoc.Node, wanted string) *yamldoc.Node {
	s.warnOfRepeats(root)
	for _, m := range root.Entries() {
		// Other tools keep sections of their own here, and people keep anchors, so only near misses get a warning.
		if !slices.Contains(fileKeys, m.Key) && spelling.Suggest(m.Key, []string{wanted}) != "" {
			s.warnf("%s: unknown key %s; did you mean %q?", m.Position(), safeKey(m), wanted)
		} else if slices.Contains(honouredKeys, canonical(m.Key)) {
			s.warnf("%s: %s is ignored outside a cloud; indent it under one", m.Position(), m.Key)
		}
	}
	m := lastField(root, wanted)
	s.wantMapping(m)
	s.warnOfRepeats(m.Value)
	return m.Value
}

func (s *settings) wantMapping(m yamldoc.Field) {
	if !m.Value.Is(yamldoc.Null, yamldoc.Mapping) {
		s.failf("%s: %s must hold keys and values; check the indentation, and that a space follows each colon", m.Position(), safeKey(m))
	}
}

func (s *settings) warnOfRepeats(n *yamldoc.Node) {
	seen := map[string]bool{}
	for _, m := range n.Entries() {
		if seen[m.Key] {
			s.warnf("%s: %s is given twice; the last one counts", m.Position(), safeKey(m))
		}
		seen[m.Key] = true
	}
}

// addCloud lays the keys of one entry over those already there. A key counts inside auth or beside it.
func (s *settings) addCloud(entry *yamldoc.Node) {
	s.addKeys(entry)
	auth := lastField(entry, "auth")
	s.wantMapping(auth)
	s.addKeys(auth.Value)
	if regions := lastField(entry, "regions"); regions.Value != nil {
		s.addRegions(regions)
	}
}

func (s *settings) addKeys(n *yamldoc.Node) {
	s.warnOfRepeats(n)
	for _, m := range n.Entries() {
		if lastField(n, m.Key) == m {
			s.addKey(m)
		}
	}
}

func (s *settings) addKey(m yamldoc.Field) {
	switch key := canonical(m.Key); {
	case key == "region_name" && (m.Value.Is(yamldoc.List) || strings.Contains(m.Value.Text, ",")):
		s.addRegions(m)
	case slices.Contains(honouredKeys, key):
		if m.Value.Is(yamldoc.Null) {
			return
		}
		if !m.Value.IsScalar() {
			s.failf("%s: %s must be a single value; put it in quotes if it begins with [ or {", m.Position(), m.Key)
		}
		s.values[key] = setting{m.Value.Text, m.Position().String()}
	case unhonouredKey.MatchString(key):
		s.warnf("%s: Plumb does not honour %s; it takes each endpoint from interface and region_name, or from <service>_endpoint_override, and logs in to a project", m.Position(), m.Key)
	case slices.Contains(structuralKeys, key), slices.Contains(irrelevantKeys, key):
	default:
		s.warnOfUnknown(m, key)
	}
}

var suggestedKeys = slices.Concat(honouredKeys, structuralKeys, irrelevantKeys)

func (s *settings) warnOfUnknown(m yamldoc.Field, key string) {
	if irrelevantSuffix.MatchString(key) {
		// A misspelt service's override has a known ending, yet is no other service's key.
		service, _, _ := strings.Cut(key, "_endpoint_override")
		if suggestion := spelling.Suggest(service, overriddenServices); suggestion != "" && service != key && service != "volumev2" {
			s.warnf("%s: unknown key %s; did you mean %q?", m.Position(), safeKey(m), suggestion+"_endpoint_override")
		}
		return
	}
	if suggestion := spelling.Suggest(strings.TrimPrefix(strings.ToLower(key), "os_"), suggestedKeys); suggestion != "" {
		s.warnf("%s: unknown key %s; did you mean %q?", m.Position(), safeKey(m), suggestion)
		return
	}
	s.warnf("%s: unknown key %s is ignored", m.Position(), safeKey(m))
}

var overriddenServices = []string{"network", "compute", "block_storage", "volume", "image", "identity", "load_balancer"}

func (s *settings) addRegions(m yamldoc.Field) {
	s.regions = nil
	if m.Value.IsScalar() {
		for name := range strings.SplitSeq(m.Value.Text, ",") {
			s.regions = append(s.regions, region{name: strings.TrimSpace(name)})
		}
		return
	}
	if m.Value.Is(yamldoc.Null) {
		return
	}
	valid := m.Value.Is(yamldoc.List)
	for _, item := range m.Value.Items {
		switch name, values := lastField(item, "name").Value, lastField(item, "values").Value; {
		case item.IsScalar():
			s.regions = append(s.regions, region{name: item.Text})
		case name.IsScalar() && values.Is(yamldoc.Null, yamldoc.Mapping):
			s.regions = append(s.regions, region{name: name.Text, values: values})
		default:
			valid = false
		}
	}
	if !valid {
		s.failf("%s: %s must be a list of names, or of entries with a name and values", m.Position(), m.Key)
	}
}

// chooseRegion settles on the region asked for, else region_name, else the first of regions, and adds its keys.
func (s *settings) chooseRegion(asked string) {
	regions := s.regions
	if named := s.get("region_name"); named != "" {
		if !slices.ContainsFunc(regions, func(r region) bool { return r.name == named }) {
			regions = append(regions, region{name: named})
		}
		asked = cmp.Or(asked, named)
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
