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
