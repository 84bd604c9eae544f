package cli

import (
	"net/http"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func init() {
	register(kindCases{
		kind: "SecurityGroup",
		stack: stackPart{
			create: declares(`
SecurityGroup/web: {resource: {rules: [{ethertype: IPv4, protocol: tcp, portRange: {min: 443, max: 443}}]}}
SecurityGroup/admin: {resource: {}}`),
			update:      edits("SecurityGroup/web", "rules: [{ethertype: IPv4, protocol: udp}]"),
			notReplaced: "only a move to another project replaces it, which takes an administrator",
		},
		fields: []suite{{
			cases: []fieldCase{
				nameCase, descriptionCase, tagsCase,
				{field: "stateful", from: "false", to: "true", shows: attribute("stateful"), byHand: update("stateful: false")},
				{
					field: "rules",
					from:  "[{direction: ingress, ethertype: IPv4, protocol: tcp}, {direction: egress, ethertype: IPv4, protocol: udp}]", before: "tcp udp",
					to: "[{direction: ingress, ethertype: IPv4, protocol: tcp}, {direction: egress, ethertype: IPv4, protocol: icmp}]", after: "icmp tcp",
					shows: attribute("security_group_rules.protocol"),
					byHand: func(r *row) {
						group := r.resource()
						r.cloud.Call(http.MethodDelete, r.cloud.URL(cloudtest.Rule)+"/"+group.Texts("security_group_rules.id")[0], "")
						r.cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, protocol: sctp}", group.ID())
					},
				},
			},
		}, {
			admin: true, variables: otherProject,
			base:  "rules: [{direction: egress, ethertype: IPv4, protocol: tcp}]",
			cases: []fieldCase{projectCase},
		}},
	})
}
