package config

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed cloudconf_intro.md
var cloudConfIntro string

//go:embed vsphere_intro.md
var vsphereIntro string

// CloudConfReference returns docs/cloud-conf.md.
func CloudConfReference() string {
	var page strings.Builder
	for _, section := range new(cloudConfBuilder).table().Sections {
		title, keys := section.Name, section.Keys
		if keys == nil {
			title, keys = title+` "name"`, section.Labelled("name")
		}
		fmt.Fprintf(&page, "\n## [%s]\n\n%s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", title, section.Doc)
		for _, key := range keys {
			doc := key.Doc
			if key.Restricts {
				doc += " [Restricts access](#keys-that-restrict-access)."
			}
			if len(key.Aliases) > 0 {
				doc += " Alias: " + code(key.Aliases...) + "."
			}
			fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", code(key.Name), key.Value.Type, code(key.Default), doc)
		}
	}
	return cloudConfIntro + page.String()
}

// VSphereConfReference returns docs/vsphere-conf.md.
func VSphereConfReference() string {
	var keys, unsupported strings.Builder
	for _, section := range new(vsphereBuilder).table().Sections {
		switch {
		case section.Unsupported != "":
			fmt.Fprintf(&unsupported, "- `%s`, `[%s]` %s.\n", yamlName(section.Name), section.Name, section.Unsupported)
		case section.Labelled != nil:
			fmt.Fprintf(&keys, "\n## %s, [%s \"name\"]\n\n%s\n\n| YAML | INI | Variable |\n|---|---|---|\n", yamlName(section.Name), section.Name, section.Doc)
			for _, key := range section.Labelled("name") {
				fmt.Fprintf(&keys, "| %s | %s | %s |\n", code(yamlName(key.Name)), code(key.Name), code(key.Variable))
			}
		default:
			fmt.Fprintf(&keys, "\n## %s, [%s]\n\n%s\n\n| YAML, INI | Value | Default | Meaning |\n|---|---|---|---|\n", yamlName(section.Name), section.Name, section.Doc)
			for _, key := range section.Keys {
				names, doc := code(key.Name), key.Doc
				if yamlName(key.Name) != key.Name {
					names = code(yamlName(key.Name)) + ", " + names
				}
				if key.Variable != "" {
					doc += " Variable: " + code(key.Variable) + "."
				}
				fmt.Fprintf(&keys, "| %s | %s | %s | %s |\n", names, key.Value.Type, code(key.Default), doc)
			}
		}
	}
	return vsphereIntro + keys.String() + "\n## NSX-T\n\n" + unsupported.String()
}

func code(words ...string) string {
	if words[0] == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}
