package openstack

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/netip"
	"path"
	"slices"
)

const maxUserData = 65535

type serverInput struct {
	Name           string                   `json:"name"`
	Description    nullString               `json:"description"`
	FlavorRef      string                   `json:"flavorRef"`
	ImageRef       string                   `json:"imageRef"`
	KeyName        nullString               `json:"key_name"`
	UserData       nullString               `json:"user_data"`
	ConfigDrive    bool                     `json:"config_drive"`
	Zone           string                   `json:"availability_zone"`
	Metadata       metadata                 `json:"metadata"`
	Tags           []string                 `json:"tags"`
	Networks       optional[networkChoices] `json:"networks"`
	SecurityGroups []groupName              `json:"security_groups"`
	BlockDevices   []blockDevice            `json:"block_device_mapping_v2"`
	AdminPass      string                   `json:"adminPass"`
	DiskConfig     string                   `json:"OS-DCF:diskConfig"`
	MinCount       looseInt                 `json:"min_count"`
	MaxCount       looseInt                 `json:"max_count"`
}

// networkChoice asks for an existing port, or for a new one on a network.
type networkChoice struct {
	PortID    string     `json:"port"`
	NetworkID string     `json:"uuid"`
	Address   netip.Addr `json:"fixed_ip"`
}

type networkChoices []networkChoice

func (n *networkChoices) UnmarshalJSON(data []byte) error {
	if string(data) == `"none"` {
		return nil
	}
	return json.Unmarshal(data, (*[]networkChoice)(n))
}

func (c *call) createServer(in serverInput) (reply, error) {
	v := server{
		ID: newUUID(), Name: in.Name, Description: in.Description, ProjectID: c.token.ProjectID, UserID: c.token.UserID,
		KeyName: in.KeyName, UserData: in.UserData, ConfigDrive: in.ConfigDrive, RequestedZone: in.Zone,
		Metadata: in.Metadata, Tags: sortedSet(in.Tags...), State: vmBuilding, Task: taskScheduling, Created: c.now,
	}
	for _, prepare := range []func(*server, serverInput) error{
		c.checkServerInput, c.chooseFlavorAndImage, c.readHints, c.reserveVolumes, c.choosePorts,
	} {
		if err := prepare(&v, in); err != nil {
			return reply{}, err
		}
	}
	if err := c.checkComputeQuota(v.ProjectID, 1, v.Flavor.VCPUs, v.Flavor.RAM); err != nil {
		return reply{}, err
	}
	c.saveServer(v)
	c.later(advanceServer, v.ID)

	if len(in.SecurityGroups) == 0 {
		in.SecurityGroups = []groupName{{defaultGroupName}}
	}
	return enveloped(http.StatusAccepted, "server", struct {
		reference
		DiskConfig string `json:"OS-DCF:diskConfig"`
		// Echoed even when existing ports, which keep their own, make them moot.
		SecurityGroups []groupName `json:"security_groups"`
		AdminPass      string      `json:"adminPass"`
	}{reference{v.ID, c.novaLinks("servers", v.ID)}, "MANUAL", in.SecurityGroups, cmp.Or(in.AdminPass, rand.Text()[:12])})
}

func (c *call) checkServerInput(_ *server, in serverInput) error {
	_, userDataErr := base64.StdEncoding.DecodeString(string(in.UserData))
	_, keyErr := c.keyPair(string(in.KeyName))
	switch {
	case in.Tags != nil && c.minor < novaTagsAtCreate:
		return c.unexpectedField("server", "tags")
	case in.Description != "" && c.minor < novaDescriptions:
		return c.unexpectedField("server", "description")
	case !in.Networks.set && c.minor >= novaNetworksNeeded:
		return badRequest("Invalid input for field/attribute server. 'networks' is a required property")
	case userDataErr != nil:
		return schemaError("user_data", in.UserData, "'%s' is not a 'base64'", in.UserData)
	case in.MinCount > 1 || in.MaxCount > 1:
		return badRequest("The sandbox creates one server per request.")
	case in.Zone != "" && !slices.Contains(zones, in.Zone):
		return badRequest("The requested availability zone is not available")
	case in.KeyName != "" && keyErr != nil:
		return badRequest("Invalid key_name provided.")
	}
	return cmp.Or(
		checkName(in.Name), checkLength("description", string(in.Description), maxText),
		checkLength("user_data", string(in.UserData), maxUserData),
		checkServerTags(in.Tags), checkServerMetadata(in.Metadata),
	)
}

func (c *call) chooseFlavorAndImage(v *server, in serverInput) (err error) {
	if v.Flavor, err = c.flavor(path.Base(in.FlavorRef)); err != nil {
		return badRequest("%v", err)
	}
	if slices.ContainsFunc(in.BlockDevices, blockDevice.isRootVolume) {
		if in.ImageRef != "" {
			return badRequest("Block Device Mapping is Invalid: Boot sequence for the instance and image/block device mapping combination is not valid.")
		}
		return nil
	}
	img, err := c.image(in.ImageRef)
	switch {
	case in.ImageRef == "":
		return badRequest("Missing imageRef attribute")
	case err != nil:
		return badRequest("Can not find requested image")
	case img.Status != imageActive:
		return badRequest("Image %s is not active.", img.ID)
	case img.MinRAM > v.Flavor.RAM:
		return badRequest("Flavor's memory is too small for requested image.")
	case v.Flavor.Disk == 0 && !c.isAdmin():
		return forbidden("Only volume-backed servers are allowed for flavors with zero disk.")
	case img.MinDisk > v.Flavor.Disk && v.Flavor.Disk > 0:
		return badRequest("Flavor's disk is smaller than the minimum size specified in image metadata.")
	}
	v.ImageID = img.ID
	return nil
}

func (c *call) readHints(v *server, _ serverInput) error {
	body := struct {
		Hints   *schedulerHints `json:"os:scheduler_hints"`
		OldName *schedulerHints `json:"OS-SCH-HNT:scheduler_hints"`
	}{&v.Hints, &v.Hints}
	if err := json.Unmarshal(c.body, &body); err != nil {
		return badRequest("Invalid input for field/attribute os:scheduler_hints. %v", err)
	}
	if _, err := c.serverGroup(v.Hints.Group); err != nil && v.Hints.Group != "" {
		return badRequest("%v", err)
	}
	if v.Hints.Group != "" && c.overQuota("server_group_members", 1, func() int { return c.serversByGroup.count(v.Hints.Group) }) != nil {
		return forbidden("Quota exceeded, too many servers in group")
	}
	return nil
}

func (c *call) choosePorts(v *server, in serverInput) error {
	for _, choice := range in.Networks.value {
		p, err := c.portFor(v, choice, in.SecurityGroups)
		if err != nil {
			return err
		}
		if len(p.FixedIPs) == 0 {
			return badRequest("Port %s requires a FixedIP in order to be used.", p.ID)
		}
		v.BootPorts = append(v.BootPorts, p.ID)
	}
	if id, ok := duplicate(v.BootPorts); ok {
		return badRequest("Port ID '%s' was specified twice: you cannot attach a port multiple times.", id)
	}
	return nil
}

// checkComputeQuota asks for room for more servers, cores and memory.
func (s *state) checkComputeQuota(projectID string, instances, cores, ram int) error {
	total := func(size func(flavor) int) func() int {
		return func() (sum int) {
			for _, v := range s.serversByProject.find(projectID) {
				sum += size(v.Flavor)
			}
			return sum
		}
	}
	if e := cmp.Or(
		s.overQuota("instances", instances, func() int { return s.serversByProject.count(projectID) }),
		s.overQuota("cores", cores, total(func(f flavor) int { return f.VCPUs })),
		s.overQuota("ram", ram, total(func(f flavor) int { return f.RAM })),
	); e != nil {
		return forbidden("Quota exceeded for %[1]s: Requested %[2]d, but already used %[3]d of %[4]d %[1]s", e.resource, e.requested, e.used, e.limit)
	}
	return nil
}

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
