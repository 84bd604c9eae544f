package openstack

import "cmp"

// blockDevice is an entry of a new server's block_device_mapping_v2.
type blockDevice struct {
	ID                  string    `json:"uuid"`
	Source              string    `json:"source_type"`
	Destination         string    `json:"destination_type"`
	BootIndex           *looseInt `json:"boot_index"`
	Tag                 string    `json:"tag"`
	DeleteOnTermination bool      `json:"delete_on_termination"`
	DeviceName          string    `json:"device_name"`
	Size                looseInt  `json:"volume_size"`
	Type                string    `json:"volume_type"`
}

func (d blockDevice) isVolume() bool { return d.Source == "volume" || d.Destination == "volume" }

func (d blockDevice) isRootVolume() bool {
	return d.isVolume() && d.BootIndex != nil && *d.BootIndex == 0
}

func invalidMapping(format string, args ...any) error {
	return badRequest("Block Device Mapping is Invalid: "+format, args...)
}

// reserveVolumes skips local disks, which no API shows.
func (c *call) reserveVolumes(v *server, in serverInput) error {
	for _, d := range filtered(in.BlockDevices, blockDevice.isVolume) {
		vol, err := c.volumeFor(*v, d)
		if err != nil {
			return err
		}
		a := attachment{ServerID: v.ID, Tag: nullString(d.Tag), DeleteOnTermination: d.DeleteOnTermination}
		if d.isRootVolume() {
			a.Device = rootDevice
		}
		if _, err := c.reserve(vol, a); err != nil {
			return err
		}
	}
	return nil
}

// volumeFor returns the volume that a mapping names, or creates one.
func (c *call) volumeFor(v server, d blockDevice) (volume, error) {
	if d.Source != "volume" {
		return c.newVolumeFor(v, d)
	}
	vol, err := c.volume(d.ID)
	switch {
	case err != nil:
		return vol, invalidMapping("failed to get volume %s.", d.ID)
	case d.isRootVolume() && !vol.Bootable:
		return vol, badRequest("Block Device %s is not bootable.", vol.ID)
	}
	return vol, nil
}

// newVolumeFor creates the volume at once, where Nova waits until the server has a host.
func (c *call) newVolumeFor(v server, d blockDevice) (volume, error) {
	t, err := c.volumeTypeNamed(cmp.Or(d.Type, defaultVolumeType))
	vol := volume{
		ID: newUUID(), Name: new(""), Description: new(""), ProjectID: v.ProjectID, UserID: v.UserID, Status: volumeAvailable,
		Size: int(d.Size), TypeID: t.ID, Zone: zones[0], Created: c.now,
	}
	switch {
	case err != nil:
		return vol, badRequest("Volume type %s could not be found.", d.Type)
	case d.Source != "image" && d.Source != "blank":
		return vol, invalidMapping("failed to get %s %s.", d.Source, d.ID)
	case vol.Size < 1:
		return vol, invalidMapping("Volumes that Nova creates need to have a non-zero size specified.")
	case d.Source == "blank":
		vol.Name = new(v.ID + "-blank-vol")
	default:
		if err := c.chooseVolumeImage(&vol, d.ID); err != nil || vol.Image == nil {
			return vol, invalidMapping("failed to get image %s.", d.ID)
		}
		vol.Bootable = true
	}
	return vol, c.checkVolumeQuota(v.ProjectID, 1, vol.Size)
}
