package openstack

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	volumeCreating    = "creating"
	volumeDownloading = "downloading"
	volumeAvailable   = "available"
	volumeReserved    = "reserved"
	volumeAttaching   = "attaching"
	volumeInUse       = "in-use"
	volumeDetaching   = "detaching"
	volumeExtending   = "extending"
	volumeRetyping    = "retyping"
	volumeDeleting    = "deleting"
)

type volume struct {
	ID          string     `json:"id"`
	Name        *string    `json:"name"`
	Description *string    `json:"description"`
	ProjectID   string     `json:"project_id"`
	UserID      string     `json:"user_id"`
	Status      string     `json:"status"`
	Size        int        `json:"size"`
	TypeID      string     `json:"type_id"`
	Zone        string     `json:"zone"`
	Metadata    metadata   `json:"metadata"`
	Image       metadata   `json:"image"` // what it was created from
	Bootable    bool       `json:"bootable"`
	Attachment  attachment `json:"attachment,omitzero"`
	Created     time.Time  `json:"created"`
	Updated     time.Time  `json:"updated"`

	// These take effect when extending or retyping ends.
	NextSize   int    `json:"next_size,omitempty"`
	NextTypeID string `json:"next_type_id,omitempty"`
}

func (vol volume) key() string { return vol.ID }

func (c *call) volume(id string) (volume, error) {
	return findVisible(c.volumes, id, func(vol volume) bool { return c.owns(vol.ProjectID) }, "", "Volume %s could not be found.")
}

// onVolume hands h the volume that the path names.
func onVolume(h func(*call, volume) (reply, error)) handler { return on((*call).volume, h) }

func (s *state) saveVolume(vol volume) {
	vol.Updated = s.now
	s.volumes.put(vol)
}

type volumeLabels struct {
	Name        optional[*string]  `json:"name"`
	Description optional[*string]  `json:"description"`
	Metadata    optional[metadata] `json:"metadata"` // replaces all
}

func (vol *volume) label(in volumeLabels) error {
	in.Name.assign(&vol.Name)
	in.Description.assign(&vol.Description)
	in.Metadata.assign(&vol.Metadata)
	return cmp.Or(
		checkLength("name", orZero(vol.Name), maxText),
		checkLength("description", orZero(vol.Description), maxText),
		vol.Metadata.check(volumeMetadataKeyPattern),
	)
}

type volumeInput struct {
	volumeLabels
	Size     looseInt `json:"size"`
	Type     string   `json:"volume_type"`
	Zone     string   `json:"availability_zone"`
	ImageRef string   `json:"imageRef"`

	// Clients send these as null. The sandbox creates no volume from them.
	SnapshotID         string `json:"snapshot_id"`
	SourceID           string `json:"source_volid"`
	BackupID           string `json:"backup_id"`
	ConsistencyGroupID string `json:"consistencygroup_id"`
}

func (c *call) createVolume(in volumeInput) (reply, error) {
	t, err := c.volumeTypeNamed(cmp.Or(in.Type, defaultVolumeType))
	vol := volume{
		ID: newUUID(), ProjectID: c.token.ProjectID, UserID: c.token.UserID, Status: volumeCreating,
		Size: int(in.Size), TypeID: t.ID, Zone: cmp.Or(in.Zone, zones[0]), Created: c.now,
	}
	switch source := cmp.Or(in.SnapshotID, in.SourceID, in.BackupID, in.ConsistencyGroupID); {
	case err != nil:
		return reply{}, err
	case source != "":
		return reply{}, notFound("Source %s could not be found.", source)
	case vol.Size < 1:
		return reply{}, schemaError("size", vol.Size, "%d is less than the minimum of 1", vol.Size)
	case !slices.Contains(zones, vol.Zone):
		return reply{}, badRequest("Availability zone '%s' is invalid.", vol.Zone)
	}
	if err := cmp.Or(vol.label(in.volumeLabels), c.chooseVolumeImage(&vol, in.ImageRef), c.checkVolumeQuota(vol.ProjectID, 1, vol.Size)); err != nil {
		return reply{}, err
	}
	c.volumes.put(vol)
	c.later(advanceVolume, vol.ID)
	return enveloped(http.StatusAccepted, "volume", c.viewVolume(vol))
}

func (c *call) chooseVolumeImage(vol *volume, id string) error {
	if id == "" {
		return nil
	}
	img, err := c.image(id)
	switch {
	case err != nil:
		return badRequest("Invalid image identifier or unable to access requested image.")
	case img.Status != imageActive:
		return badRequest("Invalid input received: Image %s is not active.", id)
	case vol.Size < img.MinDisk:
		return badRequest("Invalid input received: Volume size %dGB cannot be smaller than the image minDisk size %dGB.", vol.Size, img.MinDisk)
	}
	vol.Image = img.volumeMetadata()
	return nil
}

func (s *state) checkVolumeQuota(projectID string, volumes, gigabytes int) error {
	if e := s.overQuota("volumes", volumes, func() int { return s.volumesByProject.count(projectID) }); e != nil {
		return fail(http.StatusRequestEntityTooLarge, "",
			"VolumeLimitExceeded: Maximum number of volumes allowed (%d) exceeded for quota 'volumes'.", e.limit)
	}
	if e := s.overQuota("gigabytes", gigabytes, func() (sum int) {
		for _, vol := range s.volumesByProject.find(projectID) {
			sum += max(vol.Size, vol.NextSize)
		}
		return sum
	}); e != nil {
		return fail(http.StatusRequestEntityTooLarge, "",
			"VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed gigabytes quota. Requested %dG, quota is %dG and %dG has been consumed.",
			e.requested, e.limit, e.used)
	}
	return nil
}

func (c *call) updateVolume(vol volume) (reply, error) {
	in, err := decodeMember[volumeLabels](c, "volume")
	if err = cmp.Or(err, vol.label(in)); err != nil {
		return reply{}, err
	}
	c.saveVolume(vol)
	return c.showVolume(c.volumes.at(vol.ID))
}

// beginOnVolume accepts a change, which late steps then see through.
func (c *call) beginOnVolume(vol volume, status string) (reply, error) {
	vol.Status = status
	c.saveVolume(vol)
	c.later(advanceVolume, vol.ID)
	return bodiless(http.StatusAccepted)
}

func (c *call) deleteVolume(vol volume) (reply, error) {
	cascade, _ := strconv.ParseBool(c.query.Get("cascade"))
	keptBySnapshots := c.snapshotsByVolume.has(vol.ID) && !cascade
	if vol.Status != volumeAvailable || keptBySnapshots {
		return reply{}, badRequest("Invalid volume: Volume status must be available or error or error_restoring or error_extending or error_managing " +
			"and must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be disassociated from snapshots after volume transfer.")
	}
	return c.beginOnVolume(vol, volumeDeleting)
}

func (c *call) actOnVolume(vol volume) (reply, error) {
	switch name, err := c.actionName(); {
	case err != nil:
		return reply{}, err
	case name == "os-extend":
		return c.extendVolume(vol)
	case name == "os-retype":
		return c.retypeVolume(vol)
	default:
		return reply{}, badRequest("There is no such action: %s", name)
	}
}

func (c *call) extendVolume(vol volume) (reply, error) {
	in, err := decodeMember[struct {
		Size looseInt `json:"new_size"`
	}](c, "os-extend")
	size := int(in.Size)
	switch {
	case err != nil:
		return reply{}, err
	case size <= vol.Size:
		return reply{}, badRequest("Invalid input received: New size for extend must be greater than current size. (current: %d, extended: %d).", vol.Size, size)
	case vol.Status != volumeAvailable && (vol.Status != volumeInUse || c.minor < cinderExtendInUse):
		return reply{}, badRequest("Invalid volume: Volume %s status must be '{'status': 'available'}' to extend, currently %s.", vol.ID, vol.Status)
	}
	if err := c.checkVolumeQuota(vol.ProjectID, 0, size-vol.Size); err != nil {
		return reply{}, err
	}
	vol.NextSize = size
	return c.beginOnVolume(vol, volumeExtending)
}

func (c *call) retypeVolume(vol volume) (reply, error) {
	in, err := decodeMember[struct {
		Type            string `json:"new_type"`
		MigrationPolicy string `json:"migration_policy"`
	}](c, "os-retype")
	if err != nil {
		return reply{}, err
	}
	t, err := c.volumeTypeNamed(in.Type)
	switch {
	case err != nil:
		return reply{}, badRequest("Invalid input received: Invalid volume_type passed: %s.", in.Type)
	case t.ID == vol.TypeID || vol.Status != volumeAvailable && vol.Status != volumeInUse:
		return reply{}, badRequest("Invalid volume: Retype needs volume to be in available or in-use state, not be part of an active migration or a consistency group, " +
			"requested type has to be different that the one from the volume, and for in-use volumes front-end qos specs cannot change.")
	}
	vol.NextTypeID = t.ID
	return c.beginOnVolume(vol, volumeRetyping)
}

// advanceVolume takes a volume one step out of a passing status.
func (s *state) advanceVolume(id string) {
	vol := s.volumes.at(id)
	switch vol.Status {
	case volumeCreating:
		vol.Status = volumeAvailable
		if vol.Image != nil {
			vol.Status = volumeDownloading
			s.later(advanceVolume, id)
		}
	case volumeDownloading:
		vol.Status, vol.Bootable = volumeAvailable, true
	case volumeReserved:
		vol.Status = volumeAttaching
		s.later(advanceVolume, id)
	case volumeAttaching:
		vol.Status, vol.Attachment.Completed = volumeInUse, s.now
	case volumeDetaching:
		vol.Status, vol.Attachment = volumeAvailable, attachment{}
	case volumeDeleting:
		for _, snapshotID := range s.snapshotsByVolume.ids(id) {
			s.snapshots.remove(snapshotID)
		}
		s.volumes.remove(id)
		return
	case "": // it is gone
		return
	default: // extending or retyping, unless its server's deletion cut in
		vol.Size, vol.NextSize = cmp.Or(vol.NextSize, vol.Size), 0
		vol.TypeID, vol.NextTypeID = cmp.Or(vol.NextTypeID, vol.TypeID), ""
		vol.Status = volumeAvailable
		if vol.Attachment.ServerID != "" {
			vol.Status = volumeInUse
		}
	}
	s.saveVolume(vol)
}
