package config

import (
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// yamlName is the name in the YAML form of a section or a key of the INI form.
func yamlName(name string) string {
	switch name {
	case vcenterSection:
		return "vcenter"
	case "NSXT":
		return "nsxt"
	}
	words := strings.Split(name, "-")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.ToLower(name[:1]) + strings.Join(words, "")[1:]
}

// yamlReader fills a table from the YAML form. Only a name that is spelled exactly is applied, as in cloud-provider-vsphere.
type yamlReader struct {
	ini.Table
	*ini.Reading
}

func (d *vsphereBuilder) readYAML(name string, data []byte) {
	y := yamlReader{Table: d.table()}
	y.Reading = y.Begin(name)
	d.Reading = y.Reading

	documents, err := parseYAML(name, data)
	if err != nil {
		y.Reportf(err.Line, ini.Fatal, "%s", err.Message)
	}
	for i, document := range documents {
		switch {
		case i > 0:
			y.Reportf(document.Line, ini.Warning, "only the first YAML document is read; remove the --- above this line")
		case !document.Is(yamldoc.Mapping):
			y.Reportf(document.Line, ini.Fatal, "this is no vsphere.conf, which begins with global: in YAML, or [Global] in INI")
		case document.Has("apiVersion") && document.Has("kind") && !document.Has("global") && !document.Has("vcenter"):
			y.Reportf(document.Line, ini.Fatal, "this is a Kubernetes object; give the vsphere.conf that it holds")
		default:
			for _, m := range document.Fields {
				y.section(m)
			}
		}
	}
}

func (y yamlReader) section(m yamldoc.Field) {
	i := slices.IndexFunc(y.Sections, func(s ini.Section) bool { return yamlName(s.Name) == m.Key })
	if i < 0 {
		y.unknownSection(m)
		return
	}
	switch section := y.Sections[i]; {
	case m.Value.Is(yamldoc.Null):
	case section.Unsupported != "":
		y.Reportf(m.Line, ini.Warning, "%s %s", m.Key, section.Unsupported)
	case !m.Value.Is(yamldoc.Mapping) && section.Labelled != nil:
		y.Reportf(m.Line, ini.Warning, "%s is ignored: it must hold a name for each vCenter, as in \"main:\", and no list", m.Key)
	case !m.Value.Is(yamldoc.Mapping):
		y.Reportf(m.Line, ini.Warning, "%s is ignored: it must hold keys and values, as in \"%s: …\"", m.Key, yamlName(section.Keys[0].Name))
	case section.Labelled == nil:
		y.keys(ini.Header{Section: section.Name, Line: m.Line}, section.Keys, m.Value)
	default:
		for _, named := range y.lastOfEach(m.Value) {
			if !named.Value.Is(yamldoc.Mapping) {
				y.Reportf(named.Line, ini.Warning, "this line is ignored: %s holds a name for each vCenter, with its keys indented below", m.Key)
				continue
			}
			y.keys(ini.Header{Section: section.Name, Label: named.Key, Line: named.Line}, section.Labelled(named.Key), named.Value)
		}
	}
}

// lastOfEach returns the fields that no later one overrides.
func (y yamlReader) lastOfEach(n *yamldoc.Node) (kept []yamldoc.Field) {
	for _, m := range n.Fields {
		if last := lastField(n, m.Key); last == m {
			kept = append(kept, m)
		} else {
			y.Reportf(m.Line, ini.Warning, "%s is set again on line %d, and only that counts; remove one of them", safeKey(m), last.Line)
		}
	}
	return kept
}

func (y yamlReader) keys(under ini.Header, keys []ini.Key, n *yamldoc.Node) {
	y.Headers = append(y.Headers, under)
	for _, m := range y.lastOfEach(n) {
		i := slices.IndexFunc(keys, func(key ini.Key) bool { return yamlName(key.Name) == m.Key })
		if i < 0 {
			y.Reportf(m.Line, ini.Warning, "%s", y.unknownKey(keys, m))
		} else if text, ok := y.text(keys[i], m); ok {
			y.Put(under, keys[i], m.Key, text, m.Line)
		} else if !m.Value.Is(yamldoc.Null) {
			y.Unread = append(y.Unread, ini.Setting{Section: under.Section, Label: under.Label, Key: keys[i].Name, Line: m.Line})
		}
	}
}

// text returns a value as the INI form would have it.
func (y yamlReader) text(key ini.Key, m yamldoc.Field) (string, bool) {
	wantsList := key.Value.Type == namesType || key.Value.Type == familiesType
	switch {
	case m.Value.Is(yamldoc.Null):
		return "", false
	case m.Value.IsScalar():
		if wantsList {
			y.Reportf(m.Line, ini.Note, "%s is understood, but %s starts only if it is a list; put it in [ ]", m.Key, y.Predecessor)
		}
		return m.Value.Text, true
	case m.Value.Is(yamldoc.Mapping) || (!wantsList && key.Value.Type != cidrsType):
		y.Reportf(m.Line, ini.Warning, "%s is ignored: it takes no keys or list of its own; put a value that begins with [ or { in single quotes", m.Key)
		return "", false
	}
	var texts []string
	for _, item := range m.Value.Items {
		if item.IsScalar() {
			texts = append(texts, item.Text)
		} else if !item.Is(yamldoc.Null) {
			y.Reportf(m.Line, ini.Warning, "%s is ignored: each of its items must be plain text; put one that ends in : in quotes", m.Key)
			return "", false
		}
	}
	if !wantsList {
		y.Reportf(m.Line, ini.Note, "%s is understood, but %s does not start on a list here; write one text, with commas", m.Key, y.Predecessor)
	}
	return strings.Join(texts, ","), true
}

func (y yamlReader) unknownKey(keys []ini.Key, m yamldoc.Field) string {
	ignored := fmt.Sprintf("unknown key %s is ignored", safeKey(m))
	for _, section := range y.Sections {
		switch {
		case yamlName(section.Name) == m.Key:
			return fmt.Sprintf("%s is ignored here, with all under it; remove its indentation", m.Key)
		case slices.ContainsFunc(section.Keys, func(key ini.Key) bool { return yamlName(key.Name) == m.Key }):
			return fmt.Sprintf("%s is ignored here; move it under %s", m.Key, yamlName(section.Name))
		}
	}
	if suggestion := ini.SuggestKey(keys, m.Key); suggestion != "" && suggestion == m.Key {
		return fmt.Sprintf("%s is the INI spelling, which YAML ignores; write %s to have it applied", m.Key, yamlName(suggestion))
	} else if suggestion != "" {
		return fmt.Sprintf("%s; did you mean %q?", ignored, yamlName(suggestion))
	}
	for _, section := range y.Sections {
		if suggestion := ini.SuggestKey(section.Keys, m.Key); suggestion != "" {
			return fmt.Sprintf("%s; did you mean %q under %s?", ignored, yamlName(suggestion), yamlName(section.Name))
		}
	}
	return ignored
}

func (y yamlReader) unknownSection(m yamldoc.Field) {
	var names []string
	suggestion := map[string]string{}
	for _, section := range y.Sections {
		for _, name := range []string{yamlName(section.Name), section.Name} {
			names, suggestion[name] = append(names, name), yamlName(section.Name)
		}
	}
	if name := suggestion[spelling.Suggest(m.Key, names)]; name != "" {
		y.Reportf(m.Line, ini.Warning, "unknown section %s, so the keys under it are ignored; did you mean %q?", safeKey(m), name)
	} else {
		y.Reportf(m.Line, ini.Warning, "%s", y.unknownKey(nil, m))
	}
}
