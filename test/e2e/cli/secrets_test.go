package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestNoOutputHoldsASecretThoughTheCloudQuotesThem(t *testing.T) {
	inMemory(t, func(u *user) {
		const userData, signature, password, key = "#cloud-config canary-user-data", "canary-signature", `canary"pass<word>`, "canary-private-key"
		var all strings.Builder
		everyCommand := func() {
			for _, command := range [][]string{
				{"plan"},
				{"plan", "-o", "json"},
				{"apply", "--yes"},
				{"apply", "--yes", "-o", "json"},
				{"apply", "--yes", "--allow-disruption"},
				{"get"},
				{"get", "-o", "json"},
				{"get", "-o", "yaml"},
			} {
				output := u.plumb(command...).output
				if command[0] == "get" { // It prints the spec as it was given.
					output = strings.ReplaceAll(output, cloudtest.ImageURL+"?"+signature, "")
				}
				all.WriteString(output)
			}
		}
		u.declare(shopNetwork+webServer+`
Secret/boot: {value: %q}
Image/own: {resource: {content: {diskFormat: raw, download: {url: "%s?%s"}}}}`, userData, cloudtest.ImageURL, signature)
		u.set("Server/web", "resource.userData", "{secretRef: boot}")
		for _, refused := range []sandbox.Matcher{
			sandbox.Match(http.MethodGet, ""), cloudtest.Writes, sandbox.Match(http.MethodPost, "/servers"), sandbox.Match("", "/images/"), sandbox.Match("", "/nothing"),
		} {
			u.cloud.Proxy.Intercept(cloudtest.Echoing(refused))
			everyCommand()
		}
		u.declare("Secret/boot: {value: %q}", userData+" again")
		everyCommand()

		u.declare("KeyPair/oops: {resource: {publicKey: %q}}", "-----BEGIN OPENSSH PRIVATE KEY-----\n"+key)
		everyCommand()
		u.forget("KeyPair/oops")
		u.save("clouds.yaml", bytes.Replace(u.cloud.CloudsYAML(), []byte("password: "+u.cloud.Credentials.Password), []byte("password: '"+password+"'"), 1))
		u.cloud.Proxy.Intercept(cloudtest.Echoing(sandbox.Match("", "/auth/tokens")))
		everyCommand()

		equal(t, "leaks", cloudtest.Leaked(all.String(), append(cloudtest.Tokens(u.history), userData, signature, "canary", key)...), nil)
		if !strings.Contains(all.String(), "[redacted]") {
			t.Error("no quotation was ever shown, so nothing was tested")
		}
	})
}

var awkwardTexts = []string{
	`it's "quoted" \ back`, "two\nlines", "$(reboot) `id` ${HOME}", `^(a|b)*[.+?$`, "%s %d a&b=c?d#e", "../up/and,over", " edges ",
	"\x1b[2J\x1b]0;title\x07\u009b31m", "\u202egnp.exe", "Grüße 日本語 Привет", "[plumb1:other:default:Network:x]", "plumb1:other:default:Network:x", "+abcdef made=x",
}

// TestAwkwardTextStaysText wants each value refused with nothing written, or by the cloud, or else stored exactly.
func TestAwkwardTextStaysText(t *testing.T) {
	t.Parallel()
	for _, place := range []struct {
		object, spec string
		kind         cloudtest.Kind
		attribute    string
	}{
		{"Network/x", "{name: %s}", cloudtest.Network, "name"},
		{"Network/x", "{description: %s}", cloudtest.Network, "description"},
		{"Network/x", "{tags: [%s]}", cloudtest.Network, "tags"},
		{"SecurityGroup/x", "{rules: [{ethertype: IPv4, description: %s}]}", cloudtest.SecurityGroup, "security_group_rules.description"},
		{"ServerGroup/x", "{policy: affinity, name: %s}", cloudtest.ServerGroup, "name"},
		{"Volume/x", "{size: 1, metadata: [{name: note, value: %s}]}", cloudtest.Volume, "metadata.note"},
		{"Server/x", "{flavorRef: small, imageRef: base, ports: [], name: %s}", cloudtest.Server, "name"},
		{"Server/x", "{flavorRef: small, imageRef: base, ports: [], tags: [%s]}", cloudtest.Server, "tags"},
	} {
		for i, text := range awkwardTexts {
			t.Run(fmt.Sprint(place.kind.Name, " ", place.attribute, " ", i), func(t *testing.T) {
				inMemory(t, func(u *user) {
					quoted, _ := json.Marshal(text)
					u.declare(flavorAndImage+"%s: {resource: "+place.spec+"}", place.object, "placeholder")
					u.verbatim = strings.NewReplacer("placeholder", strings.ReplaceAll(string(quoted), "\u009b", `\u009b`))
					first := u.plumb("apply", "--yes")
					if made := u.cloud.List(place.kind); first.code == 0 {
						if len(made) != 1 || !slices.Equal(unmarked(made[0].Texts(place.attribute)...), unmarked(text)) {
							u.t.Errorf("want one with %q, got %v", text, made)
						}
						u.planIsEmpty()
					} else if len(made) > 1 {
						u.t.Errorf("a refused value created %v", made)
					}
					for _, r := range []*run{first, u.plumb("get"), u.plumb("get", "-o", "json"), u.plumb("get", "-o", "yaml")} {
						if strings.ContainsFunc(r.output, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
							u.t.Errorf("%s printed a control character: %q", r.command, r.output)
						}
					}
					u.verbatim = strings.NewReplacer()
					u.deleteLeavesOnly()
				})
			})
		}
	}
}
