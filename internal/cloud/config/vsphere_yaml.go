package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/textfile"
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

// yamlReader fills a table from the YAML form. Only a name that is spelt exactly is obeyed, as in the predecessor.
type yamlReader struct {
	ini.Table
	*ini.Reading
}

func (d *vsphereDraft) readYAML(name string, data []byte) {
	y := yamlReader{Table: d.table()}
	y.Reading = y.Begin(name)
	d.Reading = y.Reading

	documents, err := parseDocuments(name, data)
	if syntax, ok := errors.AsType[yamlError](err); ok {
		y.Findings = append(y.Findings, syntax.Finding)
	} else if notText, ok := errors.AsType[*textfile.Error](err); ok {
		y.Reportf(notText.Line, Fatal, "this is %v", textfile.ErrEncoding)
	} else if err != nil {
		y.Reportf(0, Fatal, "the file is too large to be a vsphere.conf; check its path")
	}
	for i, document := range documents {
		switch {
		case i > 0:
			y.Reportf(document.line, Warning, "only the first YAML document is read; remove the --- above this line")
		case !document.is(mapping):
			y.Reportf(document.line, Fatal, "this is no vsphere.conf, which begins with global: in YAML, or [Global] in INI")
		case document.get("apiVersion") != nil && document.get("kind") != nil && document.get("global") == nil && document.get("vcenter") == nil:
			y.Reportf(document.line, Fatal, "this is a Kubernetes object; give the vsphere.conf that it holds")
		default:
			for _, m := range document.members {
				y.section(m)
			}
		}
	}
}

func (y yamlReader) section(m member) {
	i := slices.IndexFunc(y.Sections, func(s ini.Section) bool { return yamlName(s.Name) == m.key })
	if i < 0 {
		y.unknownSection(m)
		return
	}
	switch section := y.Sections[i]; {
	case m.value == nil:
	case section.Unsupported != "":
		y.Reportf(m.line, Warning, "%s %s", m.key, section.Unsupported)
	case !m.value.is(mapping) && section.Labelled != nil:
		y.Reportf(m.line, Warning, "%s is ignored: it must hold a name for each vCenter, as in \"main:\", and no list", m.key)
	case !m.value.is(mapping):
		y.Reportf(m.line, Warning, "%s is ignored: it must hold keys and values, as in \"%s: …\"", m.key, yamlName(section.Keys[0].Name))
	case section.Labelled == nil:
		y.keys(ini.Header{Section: section.Name, Line: m.line}, section.Keys, m.value)
	default:
		for _, named := range y.lastOfEach(m.value) {
			if !named.value.is(mapping) {
				y.Reportf(named.line, Warning, "this line is ignored: %s holds a name for each vCenter, with its keys indented below", m.key)
				continue
			}
			y.keys(ini.Header{Section: section.Name, Label: named.key, Line: named.line}, section.Labelled(named.key), named.value)
		}
	}
}

// lastOfEach returns the members that no later one overrides.
func (y yamlReader) lastOfEach(n *node) []member {
	last := map[string]int{}
	for i, m := range n.members {
		last[m.key] = i
	}
	var kept []member
	for i, m := range n.members {
		if later := last[m.key]; later == i {
			kept = append(kept, m)
		} else if !m.merged {
			y.Reportf(m.line, Warning, "%s is set again on line %d, and only that counts; remove one of them", m.label(), n.members[later].line)
		}
	}
	return kept
}

func (y yamlReader) keys(under ini.Header, keys []ini.Key, n *node) {
	y.Headers = append(y.Headers, under)
	for _, m := range y.lastOfEach(n) {
		i := slices.IndexFunc(keys, func(key ini.Key) bool { return yamlName(key.Name) == m.key })
		if i < 0 {
			y.Reportf(m.line, Warning, "%s", y.unknownKey(keys, m))
		} else if text, ok := y.text(keys[i], m); ok {
			y.Put(under, keys[i], m.key, text, m.line)
		} else if m.value != nil {
			y.Unread = append(y.Unread, ini.Setting{Section: under.Section, Label: under.Label, Key: keys[i].Name, Line: m.line})
		}
	}
}

// text returns a value as the INI form would have it.
func (y yamlReader) text(key ini.Key, m member) (string, bool) {
	wantsList := key.Value.Type == namesType || key.Value.Type == familiesType
	switch {
	case m.value == nil:
		return "", false
	case m.value.is(scalar):
		if wantsList {
			y.Reportf(m.line, Note, "%s is understood, but %s starts only if it is a list; put it in [ ]", m.key, y.Predecessor)
		}
		return m.value.text, true
	case m.value.is(mapping) || !wantsList && key.Value.Type != cidrsType:
		y.Reportf(m.line, Warning, "%s is ignored: it takes no keys or list of its own; put a value that begins with [ or { in single quotes", m.key)
		return "", false
	}
	var texts []string
	for _, item := range m.value.items {
		if item.is(scalar) {
			texts = append(texts, item.text)
		} else if item != nil {
			y.Reportf(m.line, Warning, "%s is ignored: each of its items must be plain text; put one that ends in : in quotes", m.key)
			return "", false
		}
	}
	if !wantsList {
		y.Reportf(m.line, Note, "%s is understood, but %s does not start on a list here; write one text, with commas", m.key, y.Predecessor)
	}
	return strings.Join(texts, ","), true
}

func (y yamlReader) unknownKey(keys []ini.Key, m member) string {
	ignored := fmt.Sprintf("unknown key %s is ignored", m.label())
	for _, section := range y.Sections {
		switch {
		case yamlName(section.Name) == m.key:
			return fmt.Sprintf("%s is ignored here, with all under it; remove its indentation", m.key)
		case slices.ContainsFunc(section.Keys, func(key ini.Key) bool { return yamlName(key.Name) == m.key }):
			return fmt.Sprintf("%s is ignored here; move it under %s", m.key, yamlName(section.Name))
		}
	}
	if meant := ini.SuggestKey(keys, m.key); meant == m.key {
		return fmt.Sprintf("%s is the INI spelling, which YAML ignores; write %s to have it obeyed", m.key, yamlName(meant))
	} else if meant != "" {
		return fmt.Sprintf("%s; did you mean %q?", ignored, yamlName(meant))
	}
	for _, section := range y.Sections {
		if meant := ini.SuggestKey(section.Keys, m.key); meant != "" {
			return fmt.Sprintf("%s; did you mean %q under %s?", ignored, yamlName(meant), yamlName(section.Name))
		}
	}
	return ignored
}

func (y yamlReader) unknownSection(m member) {
	var names []string
	meant := map[string]string{}
	for _, section := range y.Sections {
		for _, name := range []string{yamlName(section.Name), section.Name} {
			names, meant[name] = append(names, name), yamlName(section.Name)
		}
	}
	if name := meant[spelling.Suggest(m.key, names)]; name != "" {
		y.Reportf(m.line, Warning, "unknown section %s, so the keys under it are ignored; did you mean %q?", m.label(), name)
	} else {
		y.Reportf(m.line, Warning, "%s", y.unknownKey(nil, m))
	}
}
