package ini

import (
	"fmt"
	"strings"
)

// Markdown returns the reference of the table: a heading and a row for each key, section by section.
func (t Table) Markdown() string {
	var page strings.Builder
	for _, section := range t.Sections {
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
	return page.String()
}

func code(words ...string) string {
	if words[0] == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}
