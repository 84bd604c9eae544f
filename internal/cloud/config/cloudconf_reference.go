package config

import _ "embed"

//go:embed cloudconf_intro.md
var intro string

// CloudConfReference returns docs/cloud-conf.md.
func CloudConfReference() string { return intro + new(cloudConfBuilder).table().Markdown() }
