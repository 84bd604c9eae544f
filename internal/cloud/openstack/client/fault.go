package client

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
)

// fault is the body of an error reply, whichever service wrote it.
type fault struct {
	// envelope is the body's one key: NeutronError, error (Keystone), or a name such as itemNotFound
	// (Nova and Cinder). Glance, Octavia and the WSGI layer under every service use none.
	envelope string
	// kind is Neutron's type, such as PortNotFound, or Octavia's fault code.
	kind string
	// message is empty if the body is not an OpenStack service's JSON.
	message string
}

func parseFault(body []byte) fault {
	type detail struct{ Type, Message, Faultcode, Faultstring string }
	var flat detail
	if json.Unmarshal(body, &flat) == nil && (flat.Message != "" || flat.Faultstring != "") {
		return fault{kind: flat.Faultcode, message: cmp.Or(flat.Message, flat.Faultstring)}
	}
	var envelopes map[string]json.RawMessage
	if json.Unmarshal(body, &envelopes) != nil || len(envelopes) != 1 {
		return fault{}
	}
	var f fault
	for envelope, content := range envelopes {
		var inner detail
		if json.Unmarshal(content, &inner) != nil {
			_ = json.Unmarshal(content, &inner.Message) // Neutron sometimes sends the text alone
		}
		f = fault{envelope: envelope, kind: inner.Type, message: inner.Message}
	}
	return f
}

// noSuchPath is what the WSGI layer says of any path that it cannot route.
const noSuchPath = "The resource could not be found."

// saysAbsent reports whether a 404 comes from the service itself, and means that a resource does not exist.
func (f fault) saysAbsent(a *api) bool {
	switch a {
	case neutron:
		return f.envelope == "NeutronError" && strings.Contains(f.kind, "NotFound") && f.kind != "HTTPNotFound"
	case nova, cinder:
		return f.envelope == "itemNotFound" && !strings.HasPrefix(f.message, noSuchPath)
	case octavia:
		return f.kind == "Client" && strings.Contains(f.message, " not found")
	case glance:
		return f.envelope == "" && imageAbsent.MatchString(f.message)
	default:
		return f.envelope == "error" && (strings.HasPrefix(f.message, "Could not ") || strings.Contains(f.message, "validate token"))
	}
}

var (
	imageAbsent = regexp.MustCompile(`(?i)no image found|failed to find image|image \S+ (could )?not (be )?found`)
	// Nova and Cinder answer 400, not 409, when a volume is busy with something else, or a resize is already being confirmed.
	wrongState = regexp.MustCompile(`(?i)invalid volume.*(status|attached)|has not been resized`)
	quotaWords = regexp.MustCompile(`(?i)quota (exceeded|has been met)|exceed.* quota|maximum number of .* exceed|limit .*exceeded|is over a limit`)
)

// saysOverQuota knows each service's way: Neutron's 409, Nova's and Octavia's 403, Cinder's and Glance's 413.
// "Over a limit" is how Keystone's unified limits word it.
func (f fault) saysOverQuota(status int) bool {
	switch status {
	case http.StatusConflict:
		return f.kind == "OverQuota"
	case http.StatusForbidden, http.StatusRequestEntityTooLarge:
		return f.envelope == "overLimit" || quotaWords.MatchString(f.message)
	}
	return false
}
