package config

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

// The forms that values take in a cloud.conf, beyond those of package ini.

func typed(name string, v ini.Value) ini.Value {
	v.Type = name
	return v
}

func path(target *string) ini.Value { return typed("path", ini.String(target)) }

var uuid = regexp.MustCompile(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$`)

func id(target *string) ini.Value {
	return typed("id", ini.String(target)).Then(func(text string) error {
		if text != "" && !uuid.MatchString(text) {
			return ini.Warn("does not look like an id; give the UUID, since a name is not looked up")
		}
		return nil
	})
}

func domainID(target *string) ini.Value {
	return typed("id", ini.String(target)).Then(func(text string) error {
		if text != "" && text != defaultDomain.ID && !uuid.MatchString(text) {
			return ini.Warn("is neither default nor a UUID; a domain's name, such as Default, goes in the key that ends in -name")
		}
		return nil
	})
}

func endpointType(target *string) ini.Value {
	choice := ini.Choice(target, "public", "internal", "admin")
	set := choice.Set
	choice.Set = func(text string) error { return set(plainChoice(text)) }
	return choice
}

// exactlyTrue is no ini.Bool, so that a file whose "yes" has always left certificates checked still does.
func exactlyTrue(target *bool) ini.Value {
	return ini.Value{Type: "`true`, `false`", Set: func(text string) error {
		*target = text == "true"
		var intended bool
		if text == "" || (ini.Bool(&intended).Set(text) == nil && intended == *target) {
			return nil
		}
		return ini.Warn("counts only if it is exactly true, so certificates are still checked")
	}}
}

func networkNames(target *[]string) ini.Value {
	return ini.List(target).Then(func(name string) error {
		switch {
		case name == "":
			return ini.Warn("is empty, which stands for a network with no name; remove the line")
		case strings.Contains(name, ","):
			return ini.Warn("is one name, commas and all; give each network a line of its own")
		}
		return nil
	})
}

func prefixes(target *[]netip.Prefix) ini.Value {
	return ini.Value{Type: "CIDRs, with commas", Set: func(text string) error {
		*target = nil
		var bad []string
		for i, item := range strings.Split(text, ",") {
			item = strings.TrimSpace(item)
			if prefix, err := netip.ParsePrefix(item); err == nil {
				*target = append(*target, prefix.Masked())
			} else if item != "" {
				bad = append(bad, fmt.Sprint(i+1))
			}
		}
		if len(bad) > 0 {
			return ini.Warn("skips item " + strings.Join(bad, ", ") + "; each must be a range such as 10.0.0.0/8, with commas between them")
		}
		return nil
	}}
}

func wholeSeconds(target *time.Duration) ini.Value {
	return ini.Duration(target, time.Second).Then(func(string) error {
		if *target%time.Second == 0 {
			return nil
		}
		*target = target.Truncate(time.Second)
		return ini.Remark{Severity: ini.Note, Text: fmt.Sprintf("is cut to %s, since Octavia counts whole seconds", *target)}
	})
}

// subnetPattern keeps a broken pattern: Services then fail, where without it they would get an address from any subnet.
func subnetPattern(target *string) ini.Value {
	return ini.String(target).Then(func(text string) error {
		if _, err := nameFilter(text); err != nil {
			return ini.Warn("has no valid regular expression after ~, so no floating IP can be created with it")
		}
		return nil
	})
}

func useOctavia() ini.Value {
	var use bool
	return typed("no effect", ini.Bool(&use)).Then(func(string) error {
		if use {
			return ini.Remark{Severity: ini.Note, Text: "is not needed: Octavia is always used"}
		}
		return ini.Warn("cannot be turned off: Neutron's own load balancers are gone, so Octavia is used; set enabled=false to have none")
	})
}

func checkVersion(text string) error {
	if text == "" || text == "v2" {
		return nil
	}
	return ini.Warn("can only be v2, so Octavia is used; remove the key")
}

var providers = []string{"amphora", "amphorav2", "octavia", "ovn", "f5"}

func checkProvider(text string) error {
	if text == "" || slices.Contains(providers, text) {
		return nil
	}
	return ini.Warn("is none of " + strings.Join(providers, ", ") + ini.Hint(text, providers) + "; it goes to Octavia as it is")
}

var selectorTerm = regexp.MustCompile(`^\s*[\w./-]+\s*(=\s*[\w.-]*\s*)?$`)

func checkSelector(text string) error {
	for term := range strings.SplitSeq(text, ",") {
		if text != "" && !selectorTerm.MatchString(term) {
			return ini.Warn("has a term that no Node can match; write key=value or a key alone, with commas between them")
		}
	}
	return nil
}

func checkSearchOrder(text string) error {
	for source := range strings.SplitSeq(text, ",") {
		source = strings.TrimSpace(source)
		if text != "" && source != "configDrive" && source != "metadataService" {
			return ini.Warn("is of no use to Plumb, but Cinder CSI needs configDrive, metadataService or both, with a comma")
		}
	}
	return nil
}
