package config

import (
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

func unreadableKeys(lines string) (keys string, errors int) {
	conf, findings := parse(leastLogin + lines)
	var names []string
	for _, s := range conf.Unreadable {
		names = append(names, strings.TrimPrefix(s.Label+"/"+s.Key, "/"))
	}
	return strings.Join(names, " "), findings.Count(ini.Error) + 100*findings.Count(ini.Fatal)
}

func TestEveryWayToFailToSetARestrictionIsAnError(t *testing.T) {
	for _, key := range new(LoadBalancer).keys() {
		if !key.Restricts || key.CommonWord {
			continue
		}
		for _, form := range []string{
			"[LoadBalancer]\nKEYy=1", "[LoadBalancer]\nKEY: 1", "[LoadBalancer]\nKEY=\"1", "[LoadBalancer]\n\"KEY\"=1", "[LoadBalancer]\n- KEY=1",
			"[LoadBalancer]\n" + strings.ReplaceAll(key.Name, "-", " ") + "=1", "[LoadBalancer]\navailability-zone=a\\\n KEY=1",
			"[LoadBalancer]\ncreate-monitor=true KEY=1", "[LoadBalancer] KEY=1", "[LoadBalancr]\nKEY=1", "[Octavia]\nKEY=1", "[LoadBalancer \"x\"]\nKEY=1",
			"LoadBalancer]\nKEY=1", "#[LoadBalancer]\nKEY=1", "[BlockStorage]\nKEY=1", "[Global \"csi\"]\nKEY=1", "[]\nKEY=1",
		} {
			lines := strings.ReplaceAll(form, "KEY", key.Name)
			if got, errors := unreadableKeys(lines); got != key.Name || errors != 1 {
				t.Errorf("%q: %d errors, for %q", lines, errors, got)
			}
		}
	}
}

func TestOnlyALineAboutARestrictionIsAnError(t *testing.T) {
	for lines, want := range map[string]string{
		"[LoadBalancer]\ninternal-lb=ture":                     "internal-lb",
		"[LoadBalancer]\ninternal-lb=":                         "internal-lb",
		"[LoadBalancer]\ninternal=true":                        "internal-lb",
		"[LoadBalancer]\ninternal-lb=false\ninternal-lb=ture":  "internal-lb",
		"[LoadBalancer]\nenabled=flase":                        "enabled",
		"[LoadBalancers]\nenabled=false":                       "enabled",
		"[LoadBalancer]\nsubnet-id":                            "subnet-id",
		"[LoadBalancerClass \"a\"]\nfloating-netwrk-id=x":      "a/floating-network-id",
		"[LoadBalancerClas \"a\"]\nfloating-network-id=x":      "a/floating-network-id",
		"[LoadBalancerClass \"a\"]\ninternal-lb=true":          "internal-lb",
		"[LoadBalancer]\ncolour=red\ncreate-monitr=true":       "",
		"[LoadBalancer]\nmonitor-delay=5\n<<<<<<< HEAD":        "",
		"[LoadBalancer]\ninternal_lb=true\n#internal-lb=ture":  "",
		"[LoadBalancer]\nnode-selector=enabled=yes,subnet=a":   "",
		"[LoadBalancer]\nnode-selector=internal-lb=true":       "",
		"[LoadBalancer]\nnode-selector=a=b, network-id=edge":   "",
		"[Manila]\nenabled=true\n[Route]\nenabled=false":       "",
		"[Networking]\ninternal-network-nam=a\n[Other]\nkey=1": "",
	} {
		if got, errors := unreadableKeys(lines); got != want || errors != len(strings.Fields(want)) {
			t.Errorf("%q: %d errors, for %q; want %q", lines, errors, got, want)
		}
	}
}
