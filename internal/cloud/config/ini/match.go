package ini

import (
	"fmt"
	"regexp"
	"strings"
)

// matcher finds the key of each line, and reports the lines that have none.
//
// Any line may be a piece of a secret that was pasted over two. So a finding quotes no value,
// and a name from the file only if it is close to a known one, or looks like a key and follows no secret.
type matcher struct {
	Table
	*Reading
	labelled    map[[2]string][]Key
	afterSecret bool
	assignments []assignment
}

func (t Table) match(r *Reading, blocks []block) []assignment {
	m := matcher{Table: t, Reading: r, labelled: map[[2]string][]Key{}}
	for _, e := range blocks[0].entries {
		m.beforeFirstSection(e)
	}
	for _, b := range blocks[1:] {
		section, keys, ok := m.open(b)
		if !ok {
			continue
		}
		m.afterSecret = false
		for _, e := range b.entries {
			m.entry(section, b.label, keys, e)
		}
	}
	return m.assignments
}

var (
	likeSection = regexp.MustCompile(`^[A-Za-z]{1,30}$`)
	likeKey     = regexp.MustCompile(`^([a-z]{1,20}\d?([-_]|$)){1,8}$|^([A-Z]{1,20}(_|$)){2,8}$`)
	likeQuoted  = regexp.MustCompile(`^['‘“„].*['’”“]$`)
	oddBlank    = regexp.MustCompile(`^[\p{Zs}\p{Cf}]|[\p{Zs}\p{Cf}]$`)
)

// open returns the keys that are allowed under a header, unless its lines are to be skipped.
func (m *matcher) open(b block) (Section, []Key, bool) {
	const ignored = "the keys under it are ignored"
	section, known := m.section(b.name)
	switch suggestion := m.suggestSection(b.name); {
	case !known && suggestion != "":
		m.Reportf(b.line, Warning, "unknown section [%s], so %s; did you mean [%s]?", b.name, ignored, suggestion)
	case b.name == "" || (!known && b.malformed):
		m.Reportf(b.line, Warning, `this header cannot be read, so %s; write [Section] or [Section "name"] on a line of its own`, ignored)
	case !known && likeSection.MatchString(b.name) && len(b.entries) > 0:
		m.Reportf(b.line, Warning, "unknown section [%s], so %s%s", b.name, ignored, m.sectionHint(b))
	case !known:
		m.Reportf(b.line, Warning, "unknown section, so %s%s", ignored, m.sectionHint(b))
	case section.Unsupported != "":
		m.Reportf(b.line, Warning, "[%s] %s", section.Name, section.Unsupported)
	case b.label != "" && section.ForeignLabels:
	case b.label != "" && section.Labelled == nil:
		m.Reportf(b.line, Warning, "[%s] takes no name, so %s; remove the name", section.Name, ignored)
	case b.label == "" && section.Keys == nil:
		m.Reportf(b.line, Warning, `[%s] needs a name, so %s; write [%[1]s "name"]`, section.Name, ignored)
	default:
		if b.malformed {
			m.Reportf(b.line, Warning, `this header is understood, but %s does not start on it; end it with ], and put any name in double quotes`, m.Predecessor)
		}
		m.Headers = append(m.Headers, Header{Section: section.Name, Label: b.label, Line: b.line})
		return section, m.keysOf(section, b.label), true
	}
	return Section{}, nil, false
}

func (m *matcher) sectionHint(b block) string {
	for _, e := range b.entries {
		if owner, key, ok := m.locate(e.key); ok {
			return fmt.Sprintf("; %s belongs in [%s]", key.Name, owner.Name)
		}
	}
	return ""
}

func (m *matcher) keysOf(section Section, label string) []Key {
	if label == "" {
		return section.Keys
	}
	id := [2]string{section.Name, label}
	if m.labelled[id] == nil {
		m.labelled[id] = section.Labelled(label)
		setDefaults(m.labelled[id])
	}
	return m.labelled[id]
}

// beforeFirstSection takes a line above the first header for one of the section that has its key.
func (m *matcher) beforeFirstSection(e entry) {
	section, key, ok := m.locate(e.key)
	if !ok || e.problem != nil {
		m.entry(Section{}, "", nil, e)
		return
	}
	m.Reportf(e.line, Warning, "%s is above the first section, and is read as if in [%s]; move it there, since %s does not start on this",
		key.Name, section.Name, m.Predecessor)
	m.accept(assignment{entry: e, section: section.Name, key: key, form: looseForm})
}

func (m *matcher) entry(section Section, label string, keys []Key, e entry) {
	key, known := findKey(keys, e.key)
	switch {
	case e.problem != nil:
		subject := "this line"
		if _, key, ok := m.locate(e.key); ok {
			subject = "the line of " + key.Name
		}
		if known {
			m.Unread = append(m.Unread, Setting{Section: section.Name, Label: label, Key: key.Name, Line: e.line})
		}
		m.afterSecret = true // for all that is known
		m.Reportf(e.line, Warning, "%s %v, so it is ignored", subject, e.problem)
	case known && section.Foreign:
	case known:
		m.accept(assignment{entry: e, section: section.Name, label: label, key: key})
	default:
		m.unknown(section, keys, e)
	}
}

func (m *matcher) accept(a assignment) {
	switch name := a.entry.key; {
	case among(name, a.key.Aliases):
		a.form = aliasForm
	case dashed(name) != name:
		a.form = looseForm
	}
	switch {
	case a.quoted:
	case a.key.Secret && a.continued:
		m.Reportf(a.line, Warning, `%s takes in the next line, since it ends in a backslash; for the character itself, write \\ inside double quotes`, a.key.Name)
	case a.key.Secret && a.commented:
		m.Reportf(a.line, Warning, "%s is cut short at # or ;, which starts a comment; put the whole value in double quotes", a.key.Name)
	case likeQuoted.MatchString(a.value):
		m.Reportf(a.line, Warning, `%s keeps its single or curly quotes as part of the value; only " quotes a value`, a.key.Name)
	case oddBlank.MatchString(a.value):
		m.Reportf(a.line, Warning, "%s begins or ends with an invisible character, such as a no-break space, which is part of the value; type it again", a.key.Name)
	}
	m.afterSecret = a.key.Secret
	m.assignments = append(m.assignments, a)
}

func (m *matcher) unknown(section Section, keys []Key, e entry) {
	if owner, key, ok := m.locate(e.key); ok {
		m.Reportf(e.line, Warning, "%s is ignored in [%s]; move it to [%s]", key.Name, section.Name, owner.Name)
		m.afterSecret = key.Secret
		return
	}
	if section.Foreign {
		return
	}
	name := strings.TrimPrefix(e.key, "OS_") // as in an openrc file
	var hint string
	suggestion, near := findKey(keys, SuggestKey(keys, name))
	if near {
		hint = fmt.Sprintf("; did you mean %q?", suggestion.Name)
	} else if owner, key, ok := m.suggestAnywhere(name); ok {
		suggestion, near, hint = key, true, fmt.Sprintf("; did you mean %q in [%s]?", key.Name, owner.Name)
	}

	hasValue := strings.Trim(e.value, "=") != ""
	resemblesKnownKey := near && (hasValue || (!m.afterSecret && !suggestion.Secret))
	looksLikeKey := hasValue && !m.afterSecret && likeKey.MatchString(e.key)
	if resemblesKnownKey || looksLikeKey {
		m.Reportf(e.line, Warning, "unknown key %q is ignored%s", e.key, hint)
		m.afterSecret = suggestion.Secret
	} else {
		m.Reportf(e.line, Warning, "unknown key (not shown, in case it is part of a secret) is ignored%s", hint)
		m.afterSecret = m.afterSecret || suggestion.Secret
	}
}
