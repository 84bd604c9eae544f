package ini

import (
	"regexp"
	"slices"
	"strings"
)

// keyLike matches what stands before = or :, or alone on a line, without the punctuation around it.
var keyLike = regexp.MustCompile(`\pL[\pL\d_. -]*`)

// embeddedKey matches a key that has run into another line.
var embeddedKey = regexp.MustCompile(`([\pL\d_-]+)[ \t]*=`)

// reportRestrictions finds the lines that were probably meant to set a key that restricts access, and do not.
// applied has the lines whose key took its value.
func (t Table) reportRestrictions(r *Reading, blocks []block, applied map[int]bool) {
	for _, b := range blocks {
		section, known := t.section(b.name)
		if !known {
			section, _ = t.section(t.suggestSection(b.name))
		}
		for _, name := range embeddedKeys(b.text) {
			t.reportRestriction(r, section, b.label, name, b.line)
		}
		for _, e := range b.entries {
			_, key, _ := t.locate(e.key)
			var names []string
			if !applied[e.line] {
				names = append(names, t.keyOfIgnored(e))
			}
			// A secret may hold anything, and the value of a key such as node-selector has = in it.
			if !key.Secret && !key.HoldsPairs {
				names = append(names, embeddedKeys(e.value)...)
			}
			for _, name := range names {
				t.reportRestriction(r, section, b.label, name, e.line)
			}
		}
	}
}

// keyOfIgnored returns the likely key of a line that has no effect: all the words before =, or else the first.
func (t Table) keyOfIgnored(e entry) string {
	before, _, _ := strings.Cut(e.text, "=")
	words := strings.TrimSpace(keyLike.FindString(before))
	if _, _, found := t.suggestAnywhere(words); found {
		return words
	}
	return e.key
}

// embeddedKeys takes only names with a dash or an underscore, since a value such as subnet=edge is no key.
func embeddedKeys(text string) (names []string) {
	for _, match := range embeddedKey.FindAllStringSubmatch(text, -1) {
		if strings.ContainsAny(match[1], "-_") {
			names = append(names, match[1])
		}
	}
	return names
}

// reportRestriction raises a line's finding to an error if name, found under a section, stands for a key that restricts access.
func (t Table) reportRestriction(r *Reading, under Section, label, name string, line int) {
	owner, key, found := t.locate(name)
	if !found {
		owner, key, found = t.suggestAnywhere(name)
	}
	anotherProgramsKey := key.CommonWord && under.Name != owner.Name
	if name == "" || !found || !key.Restricts || anotherProgramsKey {
		return
	}
	setting := Setting{Section: owner.Name, Key: key.Name, Line: line}
	if label != "" && slices.Contains(under.LabelledKeys, key.Name) {
		setting.Section, setting.Label = under.Name, label
	}
	if slices.Contains(r.Restrictions, setting) {
		return
	}
	r.Restrictions = append(r.Restrictions, setting)

	consequence := key.Name + " restricts access, so nothing new is exposed until this line is corrected"
	i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Line == line && f.Severity == Warning })
	if i < 0 {
		r.Reportf(line, Error, "this line does not set %s as it seems meant to. %s", key.Name, consequence)
		return
	}
	f := &r.Findings[i]
	if !strings.HasSuffix(f.Message, "?") {
		f.Message += "."
	}
	f.Severity, f.Message = Error, f.Message+" "+consequence
}
