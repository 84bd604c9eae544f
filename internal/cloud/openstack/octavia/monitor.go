package octavia

import (
	"cmp"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
)

// monitor is one as a reply has it, or as it is wanted.
type monitor struct {
	part
	Type        string `json:"type"`
	Delay       int    `json:"delay"`
	Timeout     int    `json:"timeout"`
	Retries     int    `json:"max_retries"`
	RetriesDown int    `json:"max_retries_down"`
	Method      string `json:"http_method"`
	Path        string `json:"url_path"`
	Codes       string `json:"expected_codes"`
}

func desireMonitor(spec *api.Monitor) *monitor {
	if spec == nil {
		return nil
	}
	m := &monitor{
		part: part{Name: spec.Name}, Type: spec.Type,
		Delay: spec.Delay, Timeout: spec.Timeout, Retries: spec.MaxRetries, RetriesDown: spec.MaxRetriesDown,
	}
	if m.Type == "HTTP" || m.Type == "HTTPS" {
		m.Method, m.Path, m.Codes = cmp.Or(spec.HTTPMethod, "GET"), cmp.Or(spec.URLPath, "/"), cmp.Or(spec.ExpectedCodes, "200")
	}
	return m
}

// typeName is the monitor's type, which cannot be edited. It is empty for no monitor.
func (m *monitor) typeName() string {
	if m == nil {
		return ""
	}
	return m.Type
}

type monitorBody struct {
	partBody
	Delay       *int    `json:"delay,omitempty"`
	Timeout     *int    `json:"timeout,omitempty"`
	Retries     *int    `json:"max_retries,omitempty"`
	RetriesDown *int    `json:"max_retries_down,omitempty"`
	Method      *string `json:"http_method,omitempty"`
	Path        *string `json:"url_path,omitempty"`
	Codes       *string `json:"expected_codes,omitempty"`

	// The rest is for a create.
	Type   string `json:"type,omitempty"`
	PoolID string `json:"pool_id,omitempty"`
}

func (p *patch) monitor(have, want *monitor) monitorBody {
	p.prefix = "monitor."
	return monitorBody{
		partBody: p.part(have.part, want.part),
		Delay:    exact(p, "delay", have.Delay, want.Delay), Timeout: exact(p, "timeout", have.Timeout, want.Timeout),
		Retries: exact(p, "maxRetries", have.Retries, want.Retries), RetriesDown: given(p, "maxRetriesDown", have.RetriesDown, want.RetriesDown),
		Method: given(p, "httpMethod", have.Method, want.Method), Path: given(p, "urlPath", have.Path, want.Path),
		Codes: given(p, "expectedCodes", have.Codes, want.Codes),
	}
}

func (m *monitor) request() monitorBody {
	// Zero is a value that has to be sent.
	body := new(patch).monitor(&monitor{Delay: -1, Timeout: -1, Retries: -1}, m)
	body.Type = m.Type
	return body
}

func (m *monitor) status() *api.MonitorStatus {
	if m == nil {
		return nil
	}
	return &api.MonitorStatus{ID: m.ID, Name: m.Name, Type: m.Type, ProvisioningStatus: m.Status}
}
