package ini

import (
	"slices"
	"strings"

	"plumb.dev/plumb/internal/text/spelling"
)

// Table is every section and key of one kind of file. Like a flag set, it is bound to the variables that it fills.
type Table struct {
	Sections []Section
	// Predecessor names, in findings, the program that such files were written for.
	Predecessor string
	// Fill, if set, can supply values from elsewhere. It runs before aliases are applied, so they yield to it.
	Fill func(*Reading)
}

// Section is the keys under one header.
type Section struct {
	Name, Doc string
	// Keys are those of [Name]. Without any, the section needs a label.
	Keys []Key
	// Labelled returns the keys of [Name "label"]. It is called once for each label.
	Labelled func(label string) []Key
	// LabelledKeys names the keys that Labelled returns.
	LabelledKeys []string
	// Foreign says that [Name] belongs to another program that shares the file, and ForeignLabels that [Name "label"] does.
	Foreign, ForeignLabels bool
	// Unsupported, if set, is the warning on each such header. The lines under it are skipped.
	Unsupported string
}

// Key is one row of a Table.
type Key struct {
	Name  string
	Value Value
	// Default is written as in a file.
	Default string
	Doc     string
	// Secret keeps the value out of a Reading's settings, and has the line checked for a comment that cuts it short.
	Secret bool
	// Restricts says that the key limits who can reach something, so that a line which fails to set it is an Error.
	Restricts bool
	// CommonWord says that in another section, the key's name probably means something else.
	CommonWord bool
	// HoldsPairs says that the value is made of key=value pairs.
	HoldsPairs bool

	// Aliases are applied, unless the key or one of its Conflicts has a value under its own name.
	Aliases, Conflicts []string
	// SuggestFor holds other programs' names for the key. They are not applied, but lead to a suggestion of this key.
	SuggestFor []string
	// Variable names the key in the environment, for a reader that looks there.
	Variable string
}

// dashed reads an underscore as the dash that it stands for.
func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

func among(name string, names []string) bool {
	return slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(dashed(name), known) })
}

func findKey(keys []Key, name string) (Key, bool) {
	for _, key := range keys {
		if among(name, []string{key.Name}) || among(name, key.Aliases) {
			return key, true
		}
	}
	return Key{}, false
}

// SuggestKey returns the name of the key that was probably meant, or "".
func SuggestKey(keys []Key, name string) string {
	var spellings []string
	suggestion := map[string]string{}
	for _, key := range keys {
		for _, s := range slices.Concat([]string{key.Name}, key.Aliases, key.SuggestFor) {
			spellings, suggestion[s] = append(spellings, s), key.Name
		}
	}
	return suggestion[spelling.Suggest(name, spellings)]
}

func (t Table) section(name string) (Section, bool) {
	for _, section := range t.Sections {
		if strings.EqualFold(section.Name, name) {
			return section, true
		}
	}
	return Section{}, false
}

func (t Table) suggestSection(name string) string {
	var names []string
	for _, section := range t.Sections {
		names = append(names, section.Name)
	}
	return spelling.Suggest(name, names)
}

// locate returns the first section without a label that has the key.
func (t Table) locate(name string) (Section, Key, bool) {
	for _, section := range t.Sections {
		if key, ok := findKey(section.Keys, name); ok {
			return section, key, true
		}
	}
	return Section{}, Key{}, false
}

// suggestAnywhere is SuggestKey over all sections without a label.
func (t Table) suggestAnywhere(name string) (Section, Key, bool) {
	var all []Key
	for _, section := range t.Sections {
		all = append(all, section.Keys...)
	}
	return t.locate(SuggestKey(all, name))
}
