package config

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

// resolve gives each vCenter what it inherits, and reports the keys that do not go together.
func (d *vsphereBuilder) resolve() *VSphereConf {
	conf := &VSphereConf{}
	if d.pair(ini.Header{Section: labelsSection}, "region", d.labels.Region, "zone", d.labels.Zone) {
		conf.Labels = d.labels
	}
	for _, c := range append([]*connection{&d.global}, d.vcenters...) {
		if !d.pair(c.Header, "secret-name", c.secret.Name, "secret-namespace", c.secret.Namespace) {
			c.secret = SecretRef{}
		}
		if i := slices.IndexFunc(d.Headers, func(h ini.Header) bool { return h.Section == c.Section && h.Label == c.Label }); i >= 0 {
			c.Header = d.Headers[i]
		}
	}

	all := d.vcenters
	if d.global.server != "" && !slices.ContainsFunc(all, func(c *connection) bool { return c.Label == d.global.server }) {
		all = append(all, &d.global)
	}
	if len(all) == 0 && d.serverOptional {
		conf.VCenters = []VSphereEntry{{Nodes: d.nodes}}
		conf.VCenters[0].Nodes.Families = d.global.families
	} else if len(all) == 0 {
		d.Reportf(0, ini.Fatal, "there is no vCenter; set server %s", d.inForm(`in [Global], or add [VirtualCenter "its host name"]`, "under global, or under a name in vcenter"))
	}
	for _, c := range all {
		entry, ok := d.entry(c)
		repeats := slices.ContainsFunc(conf.VCenters, func(other VSphereEntry) bool {
			other.Name = entry.Name
			return reflect.DeepEqual(other, entry)
		})
		if ok && !repeats {
			conf.VCenters = append(conf.VCenters, entry)
		}
	}
	return conf
}

func (d *vsphereBuilder) inForm(forINI, forYAML string) string {
	if d.isYAML {
		return forYAML
	}
	return forINI
}

// pair reports whether both keys have a value, and warns of one alone.
func (d *vsphereBuilder) pair(under ini.Header, key, value, otherKey, otherValue string) bool {
	if value == "" {
		key, value, otherKey, otherValue = otherKey, otherValue, key, value
	}
	if value != "" && otherValue == "" {
		d.reportKey(under, key, ini.Warning, fmt.Sprintf("has no effect without %s beside it; set both, or neither", d.keyName(otherKey)))
	}
	return value != "" && otherValue != ""
}

func orInherited[T comparable](own, global []T) []T {
	if len(own) > 0 {
		return own
	}
	return global
}

func (d *vsphereBuilder) entry(c *connection) (VSphereEntry, bool) {
	host, port, ok := d.server(c)
	if !ok {
		return VSphereEntry{}, false
	}
	g := &d.global
	e := VSphereEntry{Name: cmp.Or(c.Label, host), Secret: cmp.Or(c.secret, g.secret), Nodes: d.nodes, VCenter: VCenter{
		Server: host, Port: cmp.Or(port, c.port, g.port, defaultVCenterPort),
		User: cmp.Or(c.user, g.user), Password: cmp.Or(c.password, g.password),
		Insecure: c.insecure || g.insecure, Thumbprint: cmp.Or(c.thumbprint, g.thumbprint),
		Datacenters: orInherited(c.datacenters, g.datacenters), Attempts: cmp.Or(c.attempts, g.attempts, defaultAttempts),
	}}
	e.Nodes.Families = orInherited(c.families, g.families)
	d.resolveTrust(c, &e)
	d.resolveLogin(c, &e)
	return e, true
}

func (d *vsphereBuilder) server(c *connection) (host string, port int, ok bool) {
	host, port, err := splitServer(cmp.Or(c.server, c.Label))
	switch {
	case err != nil && c.server != "":
		d.reportKey(c.Header, "server", ini.Fatal, err.Error())
	case err != nil || (c.server == "" && d.isYAML && !strings.ContainsAny(c.Label, ".:")):
		d.Reportf(c.Line, ini.Fatal, "this vCenter needs the key server, with its host name or address")
	default:
		if c.server == "" && d.isYAML {
			d.Reportf(c.Line, ini.Note, "this name is taken for the server; %s does not start without the key server", vspherePredecessor)
		}
		return host, port, true
	}
	return "", 0, false
}

func (d *vsphereBuilder) resolveTrust(c *connection, e *VSphereEntry) {
	caFile := cmp.Or(c.caFile, d.global.caFile)
	if !e.Insecure {
		var err error
		if e.CACert, err = readCACerts(caFile); err != nil {
			d.reportKey(c.Header, "ca-file", ini.Fatal, err.Error())
		}
		return
	}
	flag := d.keyName("insecure-flag")
	if line := d.Line(c.Section, c.Label, "insecure-flag"); line != 0 && !c.insecure {
		d.Reportf(line, ini.Warning, "%s cannot undo the global true, so the certificate is not checked; set it for each vCenter alone", flag)
	}
	for _, unused := range [][2]string{{"ca-file", caFile}, {"thumbprint", e.Thumbprint}} {
		if unused[1] != "" {
			d.reportKey(c.Header, unused[0], ini.Warning, fmt.Sprintf("has no effect on %s while %s is true; remove that to have the certificate checked", e.Server, flag))
		}
	}
	e.Thumbprint = ""
}

// resolveLogin takes the first of a Secret, the secrets directory, and the user and password.
func (d *vsphereBuilder) resolveLogin(c *connection, e *VSphereEntry) {
	if e.Secret.Name != "" {
		if d.secretsDirectory != "" && e.Secret == d.global.secret {
			d.reportKey(d.global.Header, "secrets-directory", ini.Warning, fmt.Sprintf("is ignored, because %s comes first; remove one of them", d.keyName("secret-name")))
		}
		return
	}
	directory := d.secretsDirectory
	if directory == "" && !e.HasLogin() {
		if _, err := os.Stat(defaultSecretsDirectory); err == nil {
			directory = defaultSecretsDirectory
		}
	}
	if directory != "" {
		filled, err := e.withDirectory(directory)
		switch {
		case err == nil:
			e.VCenter = filled
			return
		case !e.HasLogin():
			d.reportKey(d.global.Header, "secrets-directory", ini.Fatal, fmt.Sprintf("gives no login: %v", err))
			return
		}
		d.reportKey(d.global.Header, "secrets-directory", ini.Warning, fmt.Sprintf("gives no login, so user and password are used: %v", err))
	}
	if d.checkCredential(c, "user", e.User, c.user == "") && d.checkCredential(c, "password", e.Password, c.password == "") && !e.HasLogin() {
		missing := "user"
		if e.User != "" {
			missing = "password"
		}
		d.Reportf(c.Line, ini.Fatal, "%s has no %s; set user and password%s, or %s and %s", e.Server, missing,
			d.inForm("", " (in single quotes, if one begins with #)"), d.keyName("secret-name"), d.keyName("secret-namespace"))
	}
}

// checkCredential reports whether a value is what its author meant. A wrong guess could lock the account.
func (d *vsphereBuilder) checkCredential(c *connection, key, value string, inherited bool) bool {
	name, line := d.origin(c.Header, key)
	if name != key {
		return true // a variable has no quoting to get wrong
	}
	example := map[string]string{"user": `DOMAIN\user`, "password": `pass\word`}[key]
	howTo := d.inForm(
		fmt.Sprintf("put it in double quotes and double each backslash, as in %s = %q", key, example),
		fmt.Sprintf("put it in single quotes, as in %s: '%s'", key, example))

	for _, s := range d.Unread {
		own := s.Section == c.Section && s.Label == c.Label
		if s.Key == key && ((own && inherited) || (value == "" && s.Section == globalSection)) {
			d.Reportf(s.Line, ini.Fatal, "%s cannot be read; %s", key, howTo)
			return false
		}
	}
	switch {
	case strings.Contains(value, "-----BEGIN "):
	case strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }):
		d.Reportf(line, ini.Fatal, `%s holds an invisible character, such as \t or \n gives inside double quotes; %s`, key, howTo)
		return false
	case key == "user" && strings.Contains(value, `\\`):
		d.Reportf(line, ini.Warning, "user is sent with two backslashes in a row; for one, write user%s", d.inForm(` = "DOMAIN\\user"`, `: 'DOMAIN\user'`))
	}
	return true
}
