package openstack

import (
	"cmp"
	"net/http"
	"time"
)

// deletedServerLife is how long changes-since still shows a deleted server.
const deletedServerLife = time.Hour

// resize lasts from the request until it is confirmed or reverted.
type resize struct {
	Old       flavor  `json:"old"`
	New       flavor  `json:"new"`
	From      vmState `json:"from"`
	Confirmed bool    `json:"confirmed"`
}

// begin accepts a task, which late steps then see through.
func (c *call) begin(v server, t task, status int) (reply, error) {
	v.Task = t
	c.saveServer(v)
	c.later(advanceServer, v.ID)
	return bodiless(status)
}

// deleteServer interrupts any other task.
func (c *call) deleteServer(v server) (reply, error) {
	if c.options.SoftDelete && !v.Launched.IsZero() {
		return c.begin(v, taskSoftDeleting, http.StatusNoContent)
	}
	return c.begin(v, taskDeleting, http.StatusNoContent)
}

func (c *call) actOnServer(v server) (reply, error) {
	name, err := c.actionName()
	if err != nil {
		return reply{}, err
	}
	switch name {
	case "addSecurityGroup", "removeSecurityGroup":
		return c.changeSecurityGroups(v, name)
	case "lock":
		return c.lockServer(v)
	case "unlock":
		return c.unlockServer(v)
	}
	if err := c.checkUnlocked(v); err != nil {
		return reply{}, err
	}
	var next task
	status := http.StatusAccepted
	switch name {
	case "forceDelete":
		next = taskDeleting
	case "os-stop":
		next, err = taskPoweringOff, v.mustRestIn("stop", vmActive, vmError)
	case "os-start":
		next, err = taskPoweringOn, v.mustRestIn("start", vmStopped)
	case "resize":
		next, err = taskResizePrep, c.planResize(&v)
	case "revertResize":
		next, err = taskResizeReverting, v.mustAwaitConfirmation(name)
	case "confirmResize": // the one action that shows no task
		status, err = http.StatusNoContent, v.mustAwaitConfirmation(name)
		v.Resize.Confirmed = true
	default:
		err = badRequest("There is no such action: %s", name)
	}
	if err != nil {
		return reply{}, err
	}
	return c.begin(v, next, status)
}

func (v server) mustAwaitConfirmation(action string) error {
	if v.Resize.Confirmed {
		return badRequest("Instance has not been resized.")
	}
	return v.mustRestIn(action, vmResized)
}

func (c *call) planResize(v *server) error {
	in, err := decodeMember[struct {
		FlavorRef  string `json:"flavorRef"`
		DiskConfig string `json:"OS-DCF:diskConfig"`
	}](c, "resize")
	if err = cmp.Or(err, v.mustRestIn("resize", vmActive, vmStopped)); err != nil {
		return err
	}
	f, err := c.flavor(in.FlavorRef)
	switch {
	case err != nil:
		return badRequest("Invalid flavorRef provided.")
	case f.ID == v.Flavor.ID:
		return badRequest("When resizing, instances must change flavor!")
	}
	v.Resize = resize{Old: v.Flavor, New: f, From: v.State}
	return c.checkComputeQuota(v.ProjectID, 0, f.VCPUs-v.Flavor.VCPUs, f.RAM-v.Flavor.RAM)
}

// advanceServer takes a server's task one step further.
func (s *state) advanceServer(id string) {
	v, ok := s.servers.get(id)
	if !ok {
		return
	}
	switch v.Task {
	case taskScheduling:
		s.place(&v)
	case taskMappingVolumes:
		v.Task = taskSpawning
	case taskSpawning:
		s.launch(&v)
	case taskPoweringOff:
		v.State, v.Task = vmStopped, ""
	case taskPoweringOn:
		v.State, v.Task = vmActive, ""
	case taskResizePrep:
		v.Task = taskResizeMigrating
	case taskResizeMigrating:
		v.Task = taskResizeMigrated
	case taskResizeMigrated:
		v.Task, v.Flavor = taskResizeFinish, v.Resize.New
	case taskResizeFinish:
		v.State, v.Task, v.Launched = vmResized, "", s.now
	case taskResizeReverting:
		v.State, v.Task, v.Launched, v.Flavor, v.Resize = v.Resize.From, "", s.now, v.Resize.Old, resize{}
	case taskSoftDeleting:
		v.State, v.Task = vmSoftDeleted, ""
	case taskDeleting:
		s.destroy(v)
		return
	case "":
		if v.Resize.Confirmed {
			v.State, v.Resize = v.Resize.From, resize{}
		}
	}
	s.saveServer(v)
	if v.Task != "" {
		s.later(advanceServer, v.ID)
	}
}

// place finds the server a host and gives it its ports and volumes there.
func (s *state) place(v *server) {
	h, ok := s.pickHost(*v)
	if !ok {
		v.State, v.Task, v.Fault = vmError, "", "No valid host was found. There are not enough hosts available."
		return
	}
	for _, id := range v.BootPorts {
		p, ok := s.ports.get(id)
		taken := p.DeviceID != "" && p.DeviceID != v.ID
		if !ok || taken {
			v.State, v.Task, v.Fault = vmError, "", "Build of instance "+v.ID+" aborted: Failed to allocate the network(s), not rescheduling."
			return
		}
	}
	v.Host, v.Task = h, taskSpawning
	for _, id := range v.BootPorts {
		s.plug(v, s.ports.at(id))
	}
	for _, id := range s.volumesByServer.ids(v.ID) {
		v.Task = taskMappingVolumes
		s.advanceVolume(id)
	}
}

// launch does not wait for the ports, which turn ACTIVE a step later.
func (s *state) launch(v *server) {
	v.State, v.Task, v.Launched = vmActive, "", s.now
	for _, id := range v.BootPorts {
		s.later(settlePort, id)
	}
}

func (s *state) destroy(v server) {
	if !s.releasePorts(v) {
		v.State, v.Task, v.Fault = vmError, "", "A port is currently a parent port for a trunk."
		s.saveServer(v)
		return
	}
	for _, vol := range s.volumesByServer.find(v.ID) {
		vol.Status = volumeAvailable
		if vol.Attachment.DeleteOnTermination && !s.snapshotsByVolume.has(vol.ID) {
			vol.Status = volumeDeleting
			s.later(advanceVolume, vol.ID)
		}
		vol.Attachment = attachment{}
		s.saveVolume(vol)
	}
	s.servers.remove(v.ID)

	v.State, v.Task, v.Tags, v.Metadata, v.UserData, v.Updated = vmDeleted, "", nil, nil, "", s.now
	s.deletedServers.put(v)
	s.schedule(deletedServerLife, forgetServer, v.ID)
}
