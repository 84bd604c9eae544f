package openstack

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
)

type flavor struct {
	ID          string     `json:"id"`
	Name        string     `json:"name"`
	Description nullString `json:"description"`
	VCPUs       int        `json:"vcpus"`
	RAM         int        `json:"ram"`
	Disk        int        `json:"disk"`
	Ephemeral   int        `json:"OS-FLV-EXT-DATA:ephemeral"`
	Swap        int        `json:"swap"`
	Public      bool       `json:"os-flavor-access:is_public"`
	RxTxFactor  float64    `json:"rxtx_factor"`
	ExtraSpecs  metadata   `json:"extra_specs"`
}

func (f flavor) key() string { return f.ID }

type flavorView struct {
	flavor
	Swap     json.RawMessage `json:"swap"`
	Disabled bool            `json:"OS-FLV-DISABLED:disabled"`
	Links    []link          `json:"links"`
}

func (c *call) viewFlavor(f flavor) flavorView {
	swap := strconv.Itoa(f.Swap)
	if f.Swap == 0 && c.minor < novaStrictQueries {
		swap = `""`
	}
	f.ExtraSpecs = f.ExtraSpecs.merged(nil)
	return flavorView{flavor: f, Swap: json.RawMessage(swap), Links: c.novaLinks("flavors", f.ID)}
}

func (c *call) seesFlavor(f flavor) bool { return f.Public || c.isAdmin() }

func (c *call) flavor(id string) (flavor, error) {
	return findVisible(c.flavors, id, c.seesFlavor, "", "Flavor %s could not be found.")
}

func (c *call) listFlavors() (reply, error) {
	minRAM, _ := strconv.Atoi(c.query.Get("minRam"))
	minDisk, _ := strconv.Atoi(c.query.Get("minDisk"))
	rows := c.flavors.where(func(f flavor) bool { return c.seesFlavor(f) && f.RAM >= minRAM && f.Disk >= minDisk })
	if c.wantsDetail() {
		return pagedList(c, "flavors", rows, flavor.key, c.viewFlavor)
	}
	return pagedList(c, "flavors", rows, flavor.key, func(f flavor) summary { return summary{f.ID, f.Name, c.novaLinks("flavors", f.ID)} })
}

func (*call) viewExtraSpecs(f flavor) metadata { return f.ExtraSpecs.merged(nil) }

// editFlavor lets an administrator edit the flavor in the path, and stores the result.
func editFlavor(edit func(*call, *flavor) (reply, error)) handler {
	return manageFlavors("update", on((*call).flavor, func(c *call, f flavor) (reply, error) {
		answer, err := edit(c, &f)
		c.flavors.put(f)
		return answer, err
	}))
}

func manageFlavors(verb string, h handler) handler {
	return forAdmins(policyForbids("os_compute_api:os-flavor-manage:"+verb), h)
}

func (c *call) describeFlavor(f *flavor) (reply, error) {
	in, err := decodeMember[flavor](c, "flavor")
	if err != nil {
		return reply{}, err
	}
	f.Description = in.Description
	return enveloped(http.StatusOK, "flavor", c.viewFlavor(*f))
}

func (c *call) addExtraSpecs(f *flavor) (reply, error) { return c.mergeExtraSpecs(&f.ExtraSpecs) }

func (c *call) removeExtraSpec(f *flavor) (reply, error) {
	return c.dropExtraSpec(&f.ExtraSpecs, http.StatusOK)
}

func (c *call) createFlavor() (reply, error) {
	in, err := decodeMember[struct {
		flavor
		Public optional[bool] `json:"os-flavor-access:is_public"`
	}](c, "flavor")
	if err != nil {
		return reply{}, err
	}
	f := in.flavor
	f.ID, f.Public, f.RxTxFactor = cmp.Or(f.ID, newUUID()), in.Public.or(true), cmp.Or(f.RxTxFactor, 1)
	if f.ExtraSpecs != nil {
		return reply{}, badRequest("Invalid input for field/attribute flavor. Additional properties are not allowed ('extra_specs' was unexpected)")
	}
	if f.Name == "" || f.VCPUs < 1 || f.RAM < 1 {
		return reply{}, badRequest("Invalid input for field/attribute flavor. 'name', 'vcpus' and 'ram' are required properties")
	}
	if len(c.flavors.where(func(other flavor) bool { return other.ID == f.ID || other.Name == f.Name })) > 0 {
		return reply{}, conflict("Flavor with name %s already exists.", f.Name)
	}
	c.flavors.put(f)
	return enveloped(http.StatusOK, "flavor", c.viewFlavor(f))
}

func (c *call) deleteFlavor(f flavor) (reply, error) {
	c.flavors.remove(f.ID)
	return bodiless(http.StatusAccepted)
}
