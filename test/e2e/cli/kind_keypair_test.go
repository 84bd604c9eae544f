package cli

import (
	"strconv"
	"strings"
)

func init() {
	register(kindCases{
		kind: "KeyPair",
		stack: stackPart{
			create:  declares("KeyPair/ops: {resource: {publicKey: " + firstKey + "}}"),
			replace: edits("KeyPair/ops", "publicKey: "+secondKey),
		},
		fields: []suite{{
			base: `publicKey: "$old"`,
			variables: func(u *user) map[string]string {
				return map[string]string{"old": sshKey(u.t), "new": sshKey(u.t), "certificate": strconv.Quote(certificate(u.t))}
			},
			cases: []fieldCase{
				{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), fixed: noUpdate},
				{
					field: "publicKey", from: "$old", to: "$new", fixed: noUpdate,
					shows: func(r *row) string { return strings.Join(strings.Fields(r.resource().Text("public_key"))[:2], " ") },
				},
				{field: "type", on: "type", from: "ssh", to: "x509", along: "publicKey: $certificate", shows: attribute("type"), fixed: noUpdate},
			},
		}},
	})
}
