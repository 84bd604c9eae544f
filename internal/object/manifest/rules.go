package manifest

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// ruleFunc is a CEL rule of the CRDs written again in Go, because the command line
// does not link CEL. The schema says where it applies. It finds
// nothing in a malformed value, which has been reported already.
type ruleFunc func(self *yamldoc.Node) []violation

// violation is one way in which a value breaks a rule.
type violation struct {
	// line is that of the offending part, or 0 for the value as a whole.
	line int
	// hint goes after the rule's message, if there is more to say.
	hint string
}

const onlyImport = "only import is supported for this kind; set import and managementPolicy: unmanaged"

// ruleFuncs holds the Go version of each rule, by the rule's message.
var ruleFuncs = map[string]ruleFunc{
	// Most kinds.
	"set exactly one of resource and import": resourceOrImport,
	onlyImport:                               func(spec *yamldoc.Node) []violation { return violatedIf(spec, !spec.Has("import"), "") },
	"import and managementPolicy: unmanaged go together; set both or neither": together("import", equals("managementPolicy", "unmanaged")),
	"managedOptions is only for managed objects; remove it":                   needs("managedOptions", not(equals("managementPolicy", "unmanaged"))),
	"the prefix plumb1 is reserved for ownership marks; choose another":       reservedPrefix,
	"tags may not differ only by case":                                        tagsDifferByCase,

	// Subnet, Router and RouterInterface.
	"cidr has host bits set":                            hostBits,
	"cidr and ipVersion disagree":                       cidrVersion,
	"ipv6 is only for ipVersion 6; remove it":           needs("ipv6", not(equals("ipVersion", "4"))),
	"the gateway is outside cidr":                       gatewayOutside,
	"an allocation pool is outside cidr":                poolOutside,
	"a host route and ipVersion disagree":               hostRouteVersion,
	"ip and type: IP go together; set both or neither":  together("ip", equals("type", "IP")),
	"destination and nextHop must be of one IP version": routeVersion,
	"type: Subnet needs subnetRef; add it":              needs("type", present("subnetRef")),

	// SecurityGroup.
	"remoteIPPrefix and remoteGroupRef exclude each other; write a rule for each": needs("remoteGroupRef", not(present("remoteIPPrefix"))),
	"remoteIPPrefix and ethertype disagree":                                       prefixEthertype,
	"this protocol needs ethertype: IPv6":                                         protocolEthertype,
	"portRange needs a protocol; add one, such as tcp":                            needs("portRange", present("protocol")),
	"portRange.min is above portRange.max; swap them":                             portRange(portProtocols, func(low, high int) bool { return low > high }),
	"ports start at 1; omit portRange to allow all ports":                         portRange(portProtocols, func(low, _ int) bool { return low == 0 }),
	"for ICMP, min is the type and max the code; each is at most 255":             portRange(icmpProtocols, func(kind, code int) bool { return max(kind, code) > 255 }),

	// Port, FloatingIP, Server and ServerGroup.
	"portSecurity: Disabled excludes securityGroupRefs; remove one of them":   needsPortSecurity("securityGroupRefs"),
	"portSecurity: Disabled excludes allowedAddressPairs; remove one of them": needsPortSecurity("allowedAddressPairs"),
	"set exactly one of floatingNetworkRef and floatingSubnetRef":             together("floatingSubnetRef", not(present("floatingNetworkRef"))),
	"set at most one of portRef and loadBalancerRef":                          needs("loadBalancerRef", not(present("portRef"))),
	"set exactly one of imageRef and bootVolume":                              together("bootVolume", not(present("imageRef"))),
	"maxServerPerHost needs policy: anti-affinity":                            maxServerPerHost,

	// LoadBalancer.
	"set at least one of subnetRef, networkRef and portRef":                                  balancerPlace,
	"two listeners may share a port only if they differ in being over TCP, UDP or SCTP":      listenersClash,
	"defaultTLSContainerRef and protocol: TERMINATED_HTTPS go together; set both or neither": together("defaultTLSContainerRef", equals("protocol", "TERMINATED_HTTPS")),
	"insertHeaders needs the protocol HTTP or TERMINATED_HTTPS":                              headersProtocol,
	"set memberPort, or a port on every member":                                              memberPorts,
	"set exactly one of address and portRef":                                                 together("portRef", not(present("address"))),
	"httpMethod, urlPath and expectedCodes need the type HTTP or HTTPS":                      monitorHTTP,

	// Image.
	"must begin with http:// or https://":     webAddress,
	"value is not a digest of that algorithm": digestShape,

	// InstanceGroup.
	"floatingNetworkRef needs associatePublicIp: true":                         needs("floatingNetworkRef", enabled("associatePublicIp")),
	"rootVolumeSize and bootFromVolume: true go together; set both or neither": together("rootVolumeSize", enabled("bootFromVolume")),
	"rootVolumeType needs bootFromVolume: true":                                needs("rootVolumeType", enabled("bootFromVolume")),
	"a key takes 1 to 255 letters, digits, spaces and the signs - _ : .":       eachEntry(func(f yamldoc.Field) bool { return !novaKey.MatchString(f.Key) }),
	"a value takes at most 255 characters":                                     eachEntry(func(f yamldoc.Field) bool { return utf8.RuneCountInString(f.Value.Text) > 255 }),

	"set machineType, image and subnetRefs, or for vSphere, machineTemplateRef":                                             openStackMembers,
	"with machineTemplateRef, the template describes the members; keep only minSize, userData and managedOptions beside it": templateMembers,

	// VSphereMachine and its template.
	"providerID names one VM, so a template cannot have it; remove it":    func(spec *yamldoc.Node) []violation { return violatedIf(spec, spec.Has("providerID"), "providerID") },
	"identityRef needs server, which says where its credentials are sent": needs("identityRef", present("server")),
	"set either deviceId with vendorId, or vGPUProfile":                   pciDevice,
	"must be an IPv4 address":                                             addressOfFamily(netip.Addr.Is4),
	"must be an IPv6 address":                                             addressOfFamily(netip.Addr.Is6),
	"must be an IP address, a CIDR or default":                            routeDestination,
}

var novaKey = regexp.MustCompile(`^[a-zA-Z0-9_:. -]{1,255}$`)

// rules applies the rules of s, except those that read a field which has been reported already.
func (c *checker) rules(n *yamldoc.Node, s *schema.Node, at location, reported []string) {
	for _, rule := range s.Rules {
		if slices.ContainsFunc(reported, func(name string) bool { return reads(rule, name) }) {
			continue
		}
		for _, b := range ruleFuncs[rule.Message](n) {
			message, where := rule.Message, at
			if b.hint != "" {
				message += "; " + b.hint
			}
			if b.line != 0 {
				where.line = b.line
			}
			c.report(where, "%s", message)
		}
	}
}

// selfField finds the fields that an expression reads. CEL wraps a reserved
// word, such as import, in underscores.
var selfField = regexp.MustCompile(`self\.(?:__)?([A-Za-z0-9]+)`)

func reads(rule schema.Rule, name string) bool {
	return slices.ContainsFunc(selfField.FindAllStringSubmatch(rule.Expression, -1), func(match []string) bool { return match[1] == name })
}

// violationAt returns a violation on the line of key, or of n if key is not written.
func violationAt(n *yamldoc.Node, key, hint string) []violation {
	if f := n.Field(key); f != nil {
		return []violation{{f.Line, hint}}
	}
	return []violation{{hint: hint}}
}

// violatedIf returns a violation at key if broken is true.
func violatedIf(n *yamldoc.Node, broken bool, key string) []violation {
	if !broken {
		return nil
	}
	return violationAt(n, key, "")
}

type condition func(*yamldoc.Node) bool

func present(key string) condition { return func(n *yamldoc.Node) bool { return n.Has(key) } }

func enabled(key string) condition { return func(n *yamldoc.Node) bool { return n.Get(key).IsTrue() } }

func equals(key, value string) condition {
	return func(n *yamldoc.Node) bool { return n.TextOf(key) == value }
}

func not(holds condition) condition { return func(n *yamldoc.Node) bool { return !holds(n) } }

// needs allows key only where the condition holds.
func needs(key string, holds condition) ruleFunc {
	return func(n *yamldoc.Node) []violation { return violatedIf(n, n.Has(key) && !holds(n), key) }
}

// together wants key exactly where the condition holds.
func together(key string, holds condition) ruleFunc {
	return func(n *yamldoc.Node) []violation { return violatedIf(n, n.Has(key) != holds(n), key) }
}

// eachEntry reports every entry of a map that is bad.
func eachEntry(bad func(yamldoc.Field) bool) ruleFunc {
	return func(n *yamldoc.Node) (found []violation) {
		for _, f := range n.Fields {
			if f.Value.Shape != yamldoc.Null && bad(f) {
				found = append(found, violation{f.Line, "change the entry " + quote(f.Key)})
			}
		}
		return found
	}
}

func resourceOrImport(spec *yamldoc.Node) []violation {
	if !spec.Has("resource") && !spec.Has("import") {
		return violationAt(spec, "resource", "resource: {} asks for all the defaults")
	}
	return violatedIf(spec, spec.Has("resource") && spec.Has("import"), "import")
}

// reservedPrefix checks a string, or the keys of a map.
func reservedPrefix(n *yamldoc.Node) (found []violation) {
	reserved := func(s string) bool { return strings.HasPrefix(strings.ToLower(s), "plumb1") }
	for _, f := range n.Fields {
		if reserved(f.Key) {
			found = append(found, violation{line: f.Line})
		}
	}
	return append(found, violatedIf(n, reserved(n.Text), "")...)
}

func tagsDifferByCase(tags *yamldoc.Node) (found []violation) {
	spellings := map[string]string{}
	for _, tag := range tags.Items {
		folded := strings.ToLower(tag.Text)
		if first, seen := spellings[folded]; !seen {
			spellings[folded] = tag.Text
		} else if first != tag.Text {
			found = append(found, violation{tag.Line, fmt.Sprintf("keep one of %s and %s", quote(first), quote(tag.Text))})
		}
	}
	return found
}

func needsPortSecurity(key string) ruleFunc {
	return func(port *yamldoc.Node) []violation {
		return violatedIf(port, port.TextOf("portSecurity") == "Disabled" && len(port.ItemsOf(key)) > 0, key)
	}
}

func maxServerPerHost(group *yamldoc.Node) []violation {
	limit, _ := group.Get("rules").Get("maxServerPerHost").Int()
	return violatedIf(group, limit > 0 && group.TextOf("policy") != "anti-affinity", "rules")
}

// webAddress does not quote the URL, which may hold a password.
func webAddress(url *yamldoc.Node) []violation {
	return violatedIf(url, !strings.HasPrefix(url.Text, "http://") && !strings.HasPrefix(url.Text, "https://"), "")
}

var digestDigits = map[string]int{"md5": 32, "sha1": 40, "sha256": 64, "sha512": 128}

func digestShape(hash *yamldoc.Node) []violation {
	value, digits := hash.TextOf("value"), digestDigits[hash.TextOf("algorithm")]
	if _, err := hex.DecodeString(value); digits == 0 || !hash.Has("value") || (err == nil && len(value) == digits) {
		return nil
	}
	return violationAt(hash, "value", fmt.Sprintf("write its %d hexadecimal digits", digits))
}
