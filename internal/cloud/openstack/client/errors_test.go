package client

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"plumb.dev/plumb/internal/engine"
)

func TestRejections(t *testing.T) {
	const wrongPath = `{"message":"The resource could not be found.<br /><br />\n","code":"404 Not Found","title":"Not Found"}`
	s := newCloud(t, nil).connect(t)
	for _, test := range []struct {
		service *Service
		status  int
		body    string
		class   engine.Class
		text    string
	}{
		{s.Network, 404, `{"NeutronError":{"type":"PortNotFound","message":"Port 1 could not be found.","detail":""}}`, engine.NotFound, "Port 1 could"},
		{s.Network, 404, `{"NeutronError":{"type":"HTTPNotFound","message":"The resource could not be found."}}`, engine.Refused, "for /neutron/v2.0/things"},
		{s.Network, 404, `<html><h1>Not Found</h1></html>`, engine.Transient, "404 Not Found"},
		{s.Network, 404, `{"itemNotFound":{"message":"Another service's word."}}`, engine.Refused, "404"},
		{s.Compute, 404, `{"itemNotFound":{"code":404,"message":"Instance 1 could not be found."}}`, engine.NotFound, "Instance 1"},
		{s.Compute, 404, `{"itemNotFound":{"code":404,"message":"The resource could not be found."}}`, engine.Refused, "404"},
		{s.Volume, 404, wrongPath, engine.Refused, "404"},
		{s.Image, 404, wrongPath, engine.Refused, "404"},
		{s.Image, 404, `{"message":"No image found with ID 1<br /><br />\n\n","code":"404 Not Found"}`, engine.NotFound, "No image found with ID 1"},
		{s.Identity, 404, `{"error":{"code":404,"message":"Could not find project: 1."}}`, engine.NotFound, "project"},
		{s.Network, 412, `{"NeutronError":{"type":"RevisionNumberConstraintFailed","message":"Constrained to 9"}}`, engine.Stale, "Constrained"},
		{s.Network, 409, `{"NeutronError":{"type":"OverQuota","message":"Quota exceeded for resources: ['port']."}}`, engine.OverQuota, "port"},
		{s.Compute, 403, `{"forbidden":{"message":"Quota exceeded for instances: Requested 1"}}`, engine.OverQuota, "instances"},
		{s.Volume, 413, `{"overLimit":{"message":"VolumeLimitExceeded","retryAfter":"0"}}`, engine.OverQuota, "VolumeLimit"},
		{s.Network, 403, `{"faultcode":"Client","faultstring":"Quota has been met for resources: Pool"}`, engine.OverQuota, "Pool"},
		{s.Volume, 413, `<html><h1>413 Request Entity Too Large</h1></html>`, engine.Refused, "Too Large"},
		{s.Network, 409, `{"NeutronError":{"type":"NetworkInUse","message":"Network 'quota exceeded' is in use."}}`, engine.Conflict, "in use"},
		{s.Compute, 403, `{"forbidden":{"message":"Policy doesn't allow it."}}`, engine.Refused, "Policy"},
		{s.Network, 400, `{"NeutronError":"a\u001b[31m\r\nb\u202e <none>"}`, engine.Refused, "a[31m b <none>"},
		{s.Network, 401, ``, engine.Refused, "had just issued"},
		{s.Network, 501, ``, engine.Refused, "Not Implemented"},
		{
			s.Network, 502, `<html><head><title>x</title></head><h1>502 Bad Gateway</h1><script>a()</script><p>up &amp; down</p></html>`,
			engine.Unclear, "Neutron answered 502 Bad Gateway: up & down",
		},
		{s.Network, 400, strings.Repeat("é ", 9000) + "is too long", engine.Refused, "é is too long"},
	} {
		t.Run(fmt.Sprint(test.service.api.name, test.status), func(t *testing.T) {
			err := test.service.rejection(&call{path: "things"}, &reply{status: test.status, body: []byte(test.body)})
			wantClean(t, wantError(t, err, test.class, test.text).Message)
		})
	}
}

func wantClean(t *testing.T, message string) {
	t.Helper()
	if len([]rune(message)) > maxMessageRunes || strings.ContainsFunc(message, func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Errorf("not one short line: %q", message)
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	const script = "#!/bin/sh\necho canary-script-with-a-key"
	userData := base64.StdEncoding.EncodeToString([]byte(script))
	for message, kept := range map[string]string{
		"Invalid input for field/attribute server. Value: {'user_data': '" + userData + "', 'x': 1}. Additional properties are not allowed ('x' was unexpected)": "server. Additional properties",
		"Invalid input for field/attribute user_data. Value: " + userData + ". '" + userData + "' is too long":                                                   "is too long",
		"Bad request {'user_data': '" + userData[:12]: "Bad request",
		"Bad value " + userData[:30] + "...":          "Bad value",
		"Cannot run " + script:                        "Cannot run",
		"Saw " + password + " and token-1":            "Saw [redacted] and [redacted]",
		"<p>canary&#45;password</p>":                  "[redacted]",
	} {
		body, _ := json.Marshal(map[string]any{"badRequest": map[string]string{"message": message}})
		s := newCloud(t, answer(400, string(body))).connect(t)
		err := Post(t.Context(), s.Compute, "servers", "server", map[string]string{"user_data": userData})
		got := wantError(t, err, engine.Refused, kept).Message
		for _, secret := range []string{"canary", "token-1", userData[:12]} {
			if strings.Contains(got, secret) {
				t.Errorf("%q shows %q", got, secret)
			}
		}
	}
}

func FuzzReason(f *testing.F) {
	f.Add(`{"NeutronError":{"message":"a"}}`, "b")
	f.Add("<html>a\x00", "\xff")
	f.Fuzz(func(t *testing.T, before, after string) {
		parseFault([]byte(before))
		got := secrets{password, after}.clean(before + password + after)
		wantClean(t, got)
		if strings.Contains(got, password) {
			t.Errorf("%q shows the password", got)
		}
	})
}
