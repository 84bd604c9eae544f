package openstack

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type volumeView struct {
	ID                 string           `json:"id"`
	Name               *string          `json:"name"`
	Description        *string          `json:"description"`
	Status             string           `json:"status"`
	Size               int              `json:"size"`
	Zone               string           `json:"availability_zone"`
	Type               string           `json:"volume_type"`
	TypeID             *string          `json:"volume_type_id,omitempty"`
	Metadata           metadata         `json:"metadata"`
	Image              metadata         `json:"volume_image_metadata,omitempty"`
	Bootable           bool             `json:"bootable,string"`
	Attachments        []attachmentView `json:"attachments"`
	ProjectID          string           `json:"os-vol-tenant-attr:tenant_id"`
	UserID             string           `json:"user_id"`
	Created            nullString       `json:"created_at"`
	Updated            nullString       `json:"updated_at"`
	Links              []link           `json:"links"`
	Encrypted          bool             `json:"encrypted"`
	Multiattach        bool             `json:"multiattach"`
	SnapshotID         nullString       `json:"snapshot_id"`
	SourceID           nullString       `json:"source_volid"`
	ReplicationStatus  nullString       `json:"replication_status"`
	ConsistencyGroupID nullString       `json:"consistencygroup_id"`
}

type attachmentView struct {
	ID           string     `json:"id"`
	AttachmentID string     `json:"attachment_id"`
	VolumeID     string     `json:"volume_id"`
	ServerID     string     `json:"server_id"`
	Device       string     `json:"device"`
	AttachedAt   nullString `json:"attached_at"`
	Host         nullString `json:"host_name"`
}

func (c *call) volumeLinks(vol volume) []link {
	tail := c.token.ProjectID + "/volumes/" + vol.ID
	return []link{{"self", c.origin + "/volume/v3/" + tail}, {"bookmark", c.origin + "/volume/" + tail}}
}

func (c *call) viewVolume(vol volume) volumeView {
	view := volumeView{
		ID: vol.ID, Name: vol.Name, Description: vol.Description, Status: vol.Status, Size: vol.Size, Zone: vol.Zone,
		Type: c.volumeTypes.at(vol.TypeID).Name, TypeID: only(c.minor >= cinderVolumeTypeID, vol.TypeID),
		Metadata: vol.Metadata.merged(nil), Bootable: vol.Bootable, Attachments: []attachmentView{},
		ProjectID: vol.ProjectID, UserID: vol.UserID, Links: c.volumeLinks(vol),
		Created: zonelessTime(vol.Created), Updated: zonelessTime(vol.Updated),
	}
	if vol.Bootable { // not before the image has been copied
		view.Image = vol.Image
	}
	if a := vol.Attachment; !a.Completed.IsZero() {
		view.Attachments = []attachmentView{{
			ID: vol.ID, AttachmentID: a.ID, VolumeID: vol.ID, ServerID: a.ServerID, Device: a.Device, AttachedAt: zonelessTime(a.Completed),
		}}
	}
	return view
}

func (c *call) showVolume(vol volume) (reply, error) {
	return enveloped(http.StatusOK, "volume", c.viewVolume(vol))
}

func (c *call) listVolumes() (reply, error) {
	selected, err := querySelector(c, func(vol volume) string { return vol.ProjectID }, c.volumeFilter)
	if err != nil {
		return reply{}, err
	}
	rows := c.volumes.where(selected)
	slices.SortFunc(rows, func(a, b volume) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.ID, a.ID)) })
	if c.wantsDetail() {
		return pagedList(c, "volumes", rows, volume.key, c.viewVolume)
	}
	return pagedList(c, "volumes", rows, volume.key, func(vol volume) summary { return summary{vol.ID, orZero(vol.Name), c.volumeLinks(vol)} })
}

// volumeFilter returns nil for a parameter that has no effect on the selection.
func (c *call) volumeFilter(name, value string) (func(volume) bool, error) {
	switch name {
	case "name":
		return func(vol volume) bool { return strings.EqualFold(orZero(vol.Name), value) }, nil
	case "status":
		return func(vol volume) bool { return vol.Status == value }, nil
	case "availability_zone":
		return func(vol volume) bool { return vol.Zone == value }, nil
	case "size":
		return func(vol volume) bool { return strconv.Itoa(vol.Size) == value }, nil
	case "bootable":
		return func(vol volume) bool { return vol.Bootable == strings.EqualFold(value, "true") }, nil
	case "metadata": // a Python dict
		var wanted metadata
		valid := json.Unmarshal([]byte(strings.ReplaceAll(value, "'", `"`)), &wanted) == nil
		return func(vol volume) bool { return valid && vol.Metadata.includes(wanted) }, nil
	case "updated_at":
		since, err := parseTime(strings.TrimPrefix(value, "gte:"))
		if err == nil && c.minor >= cinderTimeFilters {
			return func(vol volume) bool { return !vol.Updated.Before(since) }, nil
		}
	case "marker":
		_, err := c.volume(value)
		return nil, err
	case "limit", "sort", "sort_key", "sort_dir", "all_tenants", "with_count":
		return nil, nil
	case "project_id":
		if c.isAdmin() {
			return nil, nil
		}
	}
	if c.minor >= cinderStrictFilters {
		return nil, badRequest("Invalid filters %s are found in query options.", name)
	}
	return nil, nil
}
