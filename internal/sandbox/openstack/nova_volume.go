package openstack

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

const rootDevice = "/dev/sda"

// An attachment ties a volume to a server from the moment it is reserved.
// Nova shows it at once, and Cinder when it is complete.
type attachment struct {
	ID                  string     `json:"id"`
	ServerID            string     `json:"server_id"`
	Device              string     `json:"device"`
	Tag                 nullString `json:"tag"`
	DeleteOnTermination bool       `json:"delete_on_termination"`
	Completed           time.Time  `json:"completed"`
}

type volumeAttachmentView struct {
	ID                  string      `json:"id"`
	VolumeID            string      `json:"volumeId"`
	ServerID            string      `json:"serverId"`
	Device              string      `json:"device"`
	Tag                 *nullString `json:"tag,omitempty"`
	DeleteOnTermination *bool       `json:"delete_on_termination,omitempty"`
}

func (c *call) viewVolumeAttachment(vol volume) volumeAttachmentView {
	a := vol.Attachment
	return volumeAttachmentView{
		vol.ID, vol.ID, a.ServerID, a.Device,
		only(c.minor >= novaAttachmentTags, a.Tag), only(c.minor >= novaDeleteOnAttach, a.DeleteOnTermination),
	}
}

func (c *call) listVolumeAttachments(v server) (reply, error) {
	return enveloped(http.StatusOK, "volumeAttachments", unordered(c, mapSlice(c.volumesByServer.find(v.ID), c.viewVolumeAttachment)))
}

func (c *call) attachedVolume(v server) (volume, error) {
	vol := c.volumes.at(c.param("volume"))
	if vol.Attachment.ServerID != v.ID {
		return vol, notFound("Instance %s is not attached to volume %s", v.ID, c.param("volume"))
	}
	return vol, nil
}

func (c *call) showVolumeAttachment(v server) (reply, error) {
	vol, err := c.attachedVolume(v)
	if err != nil {
		return reply{}, err
	}
	return enveloped(http.StatusOK, "volumeAttachment", c.viewVolumeAttachment(vol))
}

func (c *call) attachVolume(v server) (reply, error) {
	in, err := decodeMember[struct {
		VolumeID            string     `json:"volumeId"`
		Device              string     `json:"device"`
		Tag                 nullString `json:"tag"`
		DeleteOnTermination *bool      `json:"delete_on_termination"`
	}](c, "volumeAttachment")
	if in.DeleteOnTermination != nil && c.minor < novaDeleteOnAttach {
		err = c.unexpectedField("volumeAttachment", "delete_on_termination")
	}
	if err = cmp.Or(err, checkLength("tag", string(in.Tag), maxServerTagLength), v.mustRestIn("attach_volume", vmActive, vmStopped, vmResized)); err != nil {
		return reply{}, err
	}
	vol, err := c.volume(in.VolumeID)
	if err != nil {
		return reply{}, err
	}
	vol, err = c.reserve(vol, attachment{ServerID: v.ID, Tag: in.Tag, DeleteOnTermination: orZero(in.DeleteOnTermination)})
	if err != nil {
		return reply{}, err
	}
	c.later(advanceVolume, vol.ID)
	return enveloped(http.StatusOK, "volumeAttachment", c.viewVolumeAttachment(vol))
}

// updateVolumeAttachment changes delete_on_termination, even on a locked server.
// The sandbox cannot swap volumes, which is the request's other use.
func (c *call) updateVolumeAttachment(v server) (reply, error) {
	in, err := decodeMember[struct {
		VolumeID            string         `json:"volumeId"`
		DeleteOnTermination optional[bool] `json:"delete_on_termination"`
	}](c, "volumeAttachment")
	switch {
	case err != nil:
		return reply{}, err
	case in.VolumeID == "":
		return reply{}, badRequest("Invalid input for field/attribute volumeAttachment. 'volumeId' is a required property")
	case in.DeleteOnTermination.set && c.minor < novaEditAttachments:
		return reply{}, c.unexpectedField("volumeAttachment", "delete_on_termination")
	case in.VolumeID != c.param("volume") || c.minor < novaEditAttachments:
		return reply{}, policyForbids("os_compute_api:os-volumes-attachments:swap")
	}
	vol, err := c.attachedVolume(v)
	if err != nil {
		return reply{}, err
	}
	in.DeleteOnTermination.assign(&vol.Attachment.DeleteOnTermination)
	c.volumes.put(vol) // the flag is Nova's, so Cinder's updated_at stays
	return bodiless(http.StatusAccepted)
}

// reserve starts an attachment, on the next free device unless it names one.
func (s *state) reserve(vol volume, a attachment) (volume, error) {
	switch {
	case vol.Attachment.ServerID != "":
		return vol, badRequest("Invalid volume: volume %s is already attached to instances: %s", vol.ID, vol.Attachment.ServerID)
	case vol.Status != volumeAvailable:
		return vol, badRequest("Invalid volume: Volume %s status must be available or downloading to reserve, but the current status is %s.", vol.ID, vol.Status)
	}
	used := mapSlice(s.volumesByServer.find(a.ServerID), func(other volume) string { return other.Attachment.Device })
	for n := 1; a.Device == "" || slices.Contains(used, a.Device); n++ {
		a.Device = "/dev/sd" + driveLetters(n)
	}
	a.ID = newUUID()
	vol.Attachment, vol.Status = a, volumeReserved
	s.saveVolume(vol)
	return vol, nil
}

// driveLetters counts from zero: a to z, then aa.
func driveLetters(n int) string {
	last := string(rune('a' + n%26))
	if n < 26 {
		return last
	}
	return driveLetters(n/26-1) + last
}

func (c *call) detachVolume(v server) (reply, error) {
	vol, err := c.attachedVolume(v)
	switch {
	case err != nil:
		return reply{}, err
	case vol.Attachment.Device == rootDevice:
		return reply{}, badRequest("Cannot detach a root device volume")
	}
	if err := v.mustRestIn("detach_volume", vmActive, vmStopped, vmResized); err != nil {
		return reply{}, err
	}
	if vol.Status != volumeInUse {
		return reply{}, badRequest("Invalid volume: Unable to detach volume. Volume status must be 'in-use' and attach_status must be 'attached' to detach.")
	}
	return c.beginOnVolume(vol, volumeDetaching)
}
