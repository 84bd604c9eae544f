package ini

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Reading is what came of reading one file.
type Reading struct {
	File     string
	Findings Findings
	// Settings are the values that count: the last of each key, or every item of a list.
	Settings []Setting
	// Unread are the lines that have a known key and a value that cannot be read.
	Unread []Setting
	// Restrictions are the lines that were probably meant to set a key that restricts access, and do not.
	Restrictions []Setting
	// Headers are those whose lines were read.
	Headers []Header
}

// Header is where a section begins.
type Header struct {
	Section, Label string
	Line           int
}

// Setting is a value that a key was given.
type Setting struct {
	Section, Label, Key string
	// Value is empty for a secret.
	Value string
	Line  int

	form  keyForm
	empty bool
}

// keyForm says how a line names its key. The earlier way wins.
type keyForm int

const (
	canonicalForm keyForm = iota
	// looseForm is with underscores, or above the first section.
	looseForm
	aliasForm
)

// assignment is a line whose key is known.
type assignment struct {
	entry
	section, label string
	key            Key
	form           keyForm
	// shown replaces the key's name in findings.
	shown string
}

// Read fills the table's variables with the defaults, and then from data. name is for findings.
func (t Table) Read(name string, data []byte) *Reading {
	r := t.Begin(name)
	blocks, err := parse(name, data)
	if err != nil {
		r.Reportf(err.Line, Fatal, "%s", err.Message)
		return r
	}
	assignments := t.match(r, blocks)
	applied := map[int]bool{}
	for _, form := range []keyForm{canonicalForm, looseForm, aliasForm} {
		if form == aliasForm && t.Fill != nil {
			t.Fill(r)
		}
		for _, a := range assignments {
			if a.form == form {
				applied[a.line] = t.assign(r, a)
			}
		}
	}
	t.reportRestrictions(r, blocks, applied)
	return r
}

// Begin fills the table's variables with the defaults. With Put, it serves to read the same keys in another syntax.
func (t Table) Begin(name string) *Reading {
	for _, section := range t.Sections {
		setDefaults(section.Keys)
	}
	return &Reading{File: name}
}

// Put gives a key the value of a line, and shown is how that line names the key.
func (r *Reading) Put(under Header, key Key, shown, value string, line int) {
	r.store(assignment{entry: entry{value: value, line: line}, section: under.Section, label: under.Label, key: key, shown: shown})
}

func setDefaults(keys []Key) {
	for _, key := range keys {
		if key.Default == "" {
			continue
		}
		if err := key.Value.Set(key.Default); err != nil {
			panic(fmt.Sprintf("the default of %s %v", key.Name, err))
		}
	}
}

// Reportf adds a finding. Line 0 stands for the whole file.
func (r *Reading) Reportf(line int, severity Severity, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{File: r.File, Line: line, Severity: severity, Message: fmt.Sprintf(format, args...)})
}

// Line returns where the first of keys that is not empty was set in a section, or 0 if none was.
func (r *Reading) Line(section, label string, keys ...string) int {
	for _, key := range keys {
		for _, s := range r.Settings {
			if s.is(section, label, key) && !s.empty {
				return s.Line
			}
		}
	}
	return 0
}

func (s Setting) is(section, label, key string) bool {
	return s.Section == section && s.Label == label && s.Key == key
}

// Supply gives a key that is still empty a value from elsewhere, on behalf of a line.
func (t Table) Supply(r *Reading, key, value string, line int) {
	section, known, ok := t.locate(key)
	if ok && value != "" && r.Line(section.Name, "", key) == 0 {
		r.store(assignment{entry: entry{key: key, value: value, line: line}, section: section.Name, key: known})
	}
}

// assign reports whether the key took the value.
func (t Table) assign(r *Reading, a assignment) bool {
	for _, s := range r.Settings {
		conflicts := s.is(a.section, a.label, s.Key) && (s.Key == a.key.Name || slices.Contains(a.key.Conflicts, s.Key))
		if conflicts && s.form < a.form && !s.empty {
			r.Reportf(a.line, Warning, "%s is ignored, because %s from line %d comes first; remove one of them", a.entry.key, s.Key, s.Line)
			return false
		}
	}
	if !r.store(a) {
		return false
	}
	switch {
	case dashed(a.entry.key) != a.entry.key:
		r.Reportf(a.line, Note, "%s is read as %s; %s does not start on a key with an underscore", a.entry.key, a.key.Name, t.Predecessor)
	case a.form == aliasForm:
		r.Reportf(a.line, Note, "%s is read as %s; Plumb applies it, and %s ignores it", a.entry.key, a.key.Name, t.Predecessor)
	}
	return true
}

// store reports whether the key took the value.
func (r *Reading) store(a assignment) bool {
	name := cmp.Or(a.shown, a.key.Name)
	var err error
	switch {
	case !a.bare:
		err = a.key.Value.Set(a.value)
	case a.key.Value.Bare != nil:
		err = a.key.Value.Bare()
	default:
		err = errors.New("needs = and a value")
	}
	if remark, ok := AsRemark(err); ok {
		r.Reportf(a.line, remark.Severity, "%s %s", name, remark.Text)
	} else if err != nil {
		r.Reportf(a.line, Warning, "%s %v; the line is ignored%s", name, err, r.fallback(a))
		return false
	}

	setting := Setting{Section: a.section, Label: a.label, Key: a.key.Name, Line: a.line, form: a.form, empty: a.value == "" && !a.bare}
	if !a.key.Secret {
		setting.Value = a.value
	}
	if a.key.Value.Repeats && !a.bare {
		r.Settings = append(r.Settings, setting)
		return true
	}
	r.Settings = slices.DeleteFunc(r.Settings, func(old Setting) bool {
		same := old.is(a.section, a.label, a.key.Name)
		if same && !old.empty && !a.key.Value.Repeats && (a.key.Secret || old.Value != a.value) {
			r.Reportf(old.Line, Warning, "%s is set again on line %d, and only that counts; remove one of them", name, a.line)
		}
		return same
	})
	if !a.key.Value.Repeats {
		r.Settings = append(r.Settings, setting)
	}
	return true
}

// fallback says what holds in place of a line that is ignored.
func (r *Reading) fallback(a assignment) string {
	if a.key.Default == "" || a.key.Restricts || r.Line(a.section, a.label, a.key.Name) != 0 {
		return ""
	}
	return ", and the default is " + a.key.Default
}
