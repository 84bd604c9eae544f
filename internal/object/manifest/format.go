package manifest

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
)

// formats holds, for each format of string, a function that returns what is
// wrong with a value, worded to follow that value, or "".
var formats = map[string]func(string) string{
	"ip":         explainIP,
	"cidr":       explainCIDR,
	"ip-or-cidr": explainIPOrCIDR,
	"mac":        explainMAC,
	"uuid":       explainUUID,
	"duration":   explainDuration,
}

// parseAddress is as strict as Kubernetes: no zone, and no IPv4 inside IPv6.
func parseAddress(s string) (netip.Addr, bool) {
	a, err := netip.ParseAddr(s)
	return a, err == nil && a.Zone() == "" && !a.Is4In6()
}

func parsePrefix(s string) (netip.Prefix, bool) {
	p, err := netip.ParsePrefix(s)
	return p, err == nil && !p.Addr().Is4In6()
}

func explainIP(s string) string {
	if _, ok := parseAddress(s); ok {
		return ""
	}
	if p, ok := parsePrefix(s); ok {
		return fmt.Sprintf("is a range, not an IP address; write one address, such as %s", p.Addr())
	}
	return "is not an IP address; write it like 192.0.2.10 or 2001:db8::10"
}

func explainCIDR(s string) string {
	if _, ok := parsePrefix(s); ok {
		return ""
	}
	if a, ok := parseAddress(s); ok {
		return fmt.Sprintf("has no prefix length; add one, such as /%d for this address alone", a.BitLen())
	}
	address, _, _ := strings.Cut(s, "/")
	if a, ok := parseAddress(address); ok {
		return fmt.Sprintf("has a bad prefix length; use a number from 0 to %d", a.BitLen())
	}
	return "is not a CIDR; write it like 192.0.2.0/24 or 2001:db8::/64"
}

func explainIPOrCIDR(s string) string {
	if strings.Contains(s, "/") {
		return explainCIDR(s)
	}
	return explainIP(s)
}

func explainMAC(s string) string {
	mac, err := net.ParseMAC(s)
	switch {
	case err != nil || len(mac) != 6:
		return "is not a MAC address; write it like fa:16:3e:00:00:01"
	case !strings.EqualFold(mac.String(), s):
		return "is not written with colons; write " + mac.String()
	}
	return ""
}

// uuid needs no dashes, since Keystone's ids have none.
var uuid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)

func explainUUID(s string) string {
	if uuid.MatchString(s) {
		return ""
	}
	return "is not a UUID; to find a resource by its name, use filter: {name: …}"
}

const notDuration = "is not a length of time; write it like 30s, 10m or 1h30m"

func explainDuration(s string) string {
	if _, err := time.ParseDuration(s); err != nil {
		return notDuration
	}
	return ""
}

// patternMistakes puts the schemas' patterns into words. The long ones are
// known by how they start.
var patternMistakes = []struct{ start, mistake string }{
	{`^[^,]*$`, "holds a comma, which the cloud takes for a separator; remove it"},
	{`^[^,/]*$`, "holds a comma or a slash, which Nova refuses; remove it"},
	{`^[a-zA-Z0-9_:. -]*$`, "holds a character that Nova refuses; use letters, digits, spaces and the signs - _ : ."},
	{`^[a-zA-Z0-9._-](`, "is not an id that Nova takes; use letters, digits, inner spaces and the signs . _ -"},
	{`^[a-zA-Z0-9@._ -]*$`, "holds a character that Nova refuses; use letters, digits, spaces and the signs @ . _ -"},
	{`^([^\[\\]|`, `is not a valid pattern; complete each [set], and put \ before a [ or \ that stands for itself`},
	{`^/[^ ]*$`, "is not a path; begin it with / and write a space as %20"},
	{`^[0-9]{3}(`, `is not a set of HTTP codes; write one, a list such as "200,202", or a range such as "200-204"`},
	{`^(0|(`, notDuration},
	{`^[0-9]{1,18}(`, "is not a quantity; write a number and a unit with no space between, such as 2G or 512Mi"},
	{`^vsphere://`, "is not a provider id; write vsphere:// and the VM's BIOS UUID"},
	{`^[0-9]{1,4}%?$`, "is neither a number nor a percentage; write it like 2 or 25%"},
	{`^vmx-`, "is not a hardware version; write it like vmx-19"},
	{`^[a-zA-Z0-9_.:\[`, "is not a host; write a name or an address, and perhaps a port, without https:// or a path"},
	{`^[0-9a-fA-F]{2}((:`, "is not a thumbprint; write the 32 or 20 pairs of hex digits with colons between them"},
	{`^[a-zA-Z0-9_.-]{1,15}$`, "is not an interface's name; use 1 to 15 letters, digits and the signs _ . -"},
	{protocolPatternStart, `is not a protocol; use a name such as tcp, udp or icmp, or a number from "0" to "255", or omit it for any`},
}

const protocolPatternStart = `^(ah|`

var protocolName = regexp.MustCompile(`[a-z][a-z0-9-]+`)

// explainPattern says why value does not match the pattern of s.
func explainPattern(value string, s *schema.Node) string {
	if strings.HasPrefix(s.Pattern, protocolPatternStart) {
		if likely := spelling.Suggest(value, protocolName.FindAllString(s.Pattern, -1)); likely != "" {
			return fmt.Sprintf("is not a protocol; did you mean %q?", likely)
		}
	}
	for _, known := range patternMistakes {
		if strings.HasPrefix(s.Pattern, known.start) {
			return known.mistake
		}
	}
	return "does not have the right form; make it match " + s.Pattern
}
