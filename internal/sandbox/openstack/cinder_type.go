package openstack

import (
	"net/http"
	"strings"
)

const defaultVolumeType = "__DEFAULT__"

type volumeType struct {
	ID          string     `json:"id"`
	Name        string     `json:"name"`
	Description nullString `json:"description"`
	Public      bool       `json:"is_public"`
	ExtraSpecs  metadata   `json:"extra_specs"`
}

func (t volumeType) key() string { return t.ID }

type volumeTypeView struct {
	volumeType
	AccessIsPublic bool `json:"os-volume-type-access:is_public"`
}

func (c *call) viewVolumeType(t volumeType) volumeTypeView {
	if !c.isAdmin() {
		t.ExtraSpecs = nil
	}
	t.ExtraSpecs = t.ExtraSpecs.merged(nil)
	return volumeTypeView{t, t.Public}
}

func (c *call) visibleVolumeTypes() []volumeType {
	return c.volumeTypes.where(func(t volumeType) bool { return t.Public || c.isAdmin() })
}

func (c *call) volumeTypeNamed(nameOrID string) (volumeType, error) {
	for _, t := range c.visibleVolumeTypes() {
		if t.ID == nameOrID || strings.EqualFold(t.Name, nameOrID) {
			return t, nil
		}
	}
	return volumeType{}, notFound("Volume type with name %s could not be found.", nameOrID)
}

func (c *call) volumeType(id string) (volumeType, error) {
	if id == "default" {
		return c.volumeTypeNamed(defaultVolumeType)
	}
	t, _ := c.volumeTypeNamed(id)
	if t.ID != id {
		return t, notFound("Volume type %s could not be found.", id)
	}
	return t, nil
}

func (c *call) listVolumeTypes() (reply, error) {
	return pagedList(c, "volume_types", c.visibleVolumeTypes(), volumeType.key, c.viewVolumeType)
}

func (c *call) createVolumeType() (reply, error) {
	in, err := decodeMember[struct {
		volumeType
		AccessIsPublic optional[bool] `json:"os-volume-type-access:is_public"`
	}](c, "volume_type")
	if err != nil {
		return reply{}, err
	}
	t := in.volumeType
	t.ID, t.Public = newUUID(), in.AccessIsPublic.or(true)
	if err := checkName(t.Name); err != nil {
		return reply{}, err
	}
	if _, err := c.volumeTypeNamed(t.Name); err == nil {
		return reply{}, conflict("Volume Type %s already exists.", t.Name)
	}
	c.volumeTypes.put(t)
	return enveloped(http.StatusOK, "volume_type", c.viewVolumeType(t))
}

// editVolumeType lets an administrator edit the type in the path, and stores the result.
func editVolumeType(edit func(*call, *volumeType) (reply, error)) handler {
	return forAdmins(policyForbids("volume_extension:type_update"), on((*call).volumeType, func(c *call, t volumeType) (reply, error) {
		if strings.Contains(c.request.URL.Path, "/extra_specs") && c.volumesByType.has(t.ID) {
			return reply{}, badRequest("Volume Type is currently in use.")
		}
		answer, err := edit(c, &t)
		c.volumeTypes.put(t)
		return answer, err
	}))
}

func (c *call) updateVolumeType(t *volumeType) (reply, error) {
	in, err := decodeMember[struct {
		Name        optional[string]     `json:"name"`
		Description optional[nullString] `json:"description"`
		Public      optional[bool]       `json:"is_public"`
	}](c, "volume_type")
	if err != nil {
		return reply{}, err
	}
	in.Name.assign(&t.Name)
	in.Description.assign(&t.Description)
	in.Public.assign(&t.Public)
	if other, err := c.volumeTypeNamed(t.Name); err == nil && other.ID != t.ID {
		return reply{}, conflict("Volume Type %s already exists.", t.Name)
	}
	return enveloped(http.StatusOK, "volume_type", c.viewVolumeType(*t))
}

func (c *call) addTypeSpecs(t *volumeType) (reply, error) { return c.mergeExtraSpecs(&t.ExtraSpecs) }

func (c *call) removeTypeSpec(t *volumeType) (reply, error) {
	return c.dropExtraSpec(&t.ExtraSpecs, http.StatusAccepted)
}

func (c *call) deleteVolumeType(t volumeType) (reply, error) {
	switch {
	case t.Name == defaultVolumeType:
		return reply{}, badRequest("The volume type %s is a default volume type and cannot be deleted.", t.ID)
	case c.volumesByType.has(t.ID):
		return reply{}, badRequest("Target volume type is still in use.")
	}
	c.volumeTypes.remove(t.ID)
	return bodiless(http.StatusAccepted)
}
