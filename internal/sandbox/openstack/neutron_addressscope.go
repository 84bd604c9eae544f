package openstack

import "net/http"

// An addressScope shows none of the standard attributes but its id and project.
type addressScope struct {
	standard
	Name      string `json:"name"`
	IPVersion int    `json:"ip_version"`
	Shared    bool   `json:"shared"`
}

type addressScopeView struct {
	ID        string `json:"id"`
	ProjectID string `json:"project_id"`
	TenantID  string `json:"tenant_id"`
	Name      string `json:"name"`
	IPVersion int    `json:"ip_version"`
	Shared    bool   `json:"shared"`
}

type addressScopeInput struct {
	Name      optional[string] `json:"name"`
	IPVersion int              `json:"ip_version"`
	Shared    optional[bool]   `json:"shared"`
}

func init() {
	register(plugin{service: "/network", extension: "address-scope", install: func(db *database) routes {
		return addressScopeKind(newTable[addressScope](db, "address_scopes")).routes()
	}})
}

func addressScopeKind(scopes *table[addressScope]) *neutronKind[addressScope, addressScopeInput, addressScopeView] {
	return &neutronKind[addressScope, addressScopeInput, addressScopeView]{
		name: "address_scope", rows: scopes, untagged: true,
		schema:   schema{"name": mutable, "ip_version": onCreate | required, "shared": mutable | adminOnly, "description": readOnly},
		filters:  byAttributes[addressScope]("name"),
		standard: func(a *addressScope) *standard { return &a.standard },
		public:   func(_ *call, a addressScope) bool { return a.Shared },
		find: func(c *call, id string) (addressScope, error) {
			if a, ok := scopes.get(id); ok && (a.Shared || c.owns(a.ProjectID)) {
				return a, nil
			}
			return addressScope{}, fail(http.StatusNotFound, "AddressScopeNotFound", "Address scope %s could not be found.", id)
		},
		view: func(_ *call, a addressScope) addressScopeView {
			return addressScopeView{a.ID, a.ProjectID, a.TenantID, a.Name, a.IPVersion, a.Shared}
		},
		create: func(_ *call, base standard, in addressScopeInput) (addressScope, error) {
			a := addressScope{base, in.Name.value, in.IPVersion, in.Shared.value}
			if a.IPVersion != 4 && a.IPVersion != 6 {
				return a, invalidAttribute("ip_version", "%d is not in valid_values", a.IPVersion)
			}
			scopes.put(a)
			return a, nil
		},
		update: func(_ *call, a *addressScope, in addressScopeInput) error {
			if a.Shared && !in.Shared.or(true) {
				return fail(http.StatusBadRequest, "AddressScopeUpdateError", "Unable to update address scope %s : Shared address scope can't be unshared.", a.ID)
			}
			in.Name.assign(&a.Name)
			in.Shared.assign(&a.Shared)
			return nil
		},
		remove: func(_ *call, a addressScope) error {
			scopes.remove(a.ID)
			return nil
		},
	}
}
