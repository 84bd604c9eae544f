package openstack

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

// vmState is where a server rests.
type vmState string

const (
	vmBuilding    vmState = "building"
	vmActive      vmState = "active"
	vmStopped     vmState = "stopped"
	vmResized     vmState = "resized"
	vmError       vmState = "error"
	vmDeleted     vmState = "deleted"
	vmSoftDeleted vmState = "soft_deleted"
)

// task is what a server is in the middle of, if anything.
type task string

const (
	taskScheduling      task = "scheduling"
	taskMappingVolumes  task = "block_device_mapping"
	taskSpawning        task = "spawning"
	taskPoweringOff     task = "powering-off"
	taskPoweringOn      task = "powering-on"
	taskResizePrep      task = "resize_prep"
	taskResizeMigrating task = "resize_migrating"
	taskResizeMigrated  task = "resize_migrated"
	taskResizeFinish    task = "resize_finish"
	taskResizeReverting task = "resize_reverting"
	taskSoftDeleting    task = "soft-deleting"
	taskDeleting        task = "deleting"
)

type server struct {
	ID            string         `json:"id"`
	Name          string         `json:"name"`
	Description   nullString     `json:"description"`
	ProjectID     string         `json:"project_id"`
	UserID        string         `json:"user_id"`
	Flavor        flavor         `json:"flavor"`
	ImageID       string         `json:"image_id"` // empty if it boots from a volume
	KeyName       nullString     `json:"key_name"`
	UserData      nullString     `json:"user_data"`
	ConfigDrive   bool           `json:"config_drive"`
	Metadata      metadata       `json:"metadata"`
	Tags          []string       `json:"tags"`
	RequestedZone string         `json:"requested_zone"`
	Hints         schedulerHints `json:"hints"`
	// BootPorts are the ports to plug in once it has a host. Of all its ports,
	// Nova created the OwnPorts, and deletes them when they are unplugged; it only
	// unbinds the GivenPorts.
	BootPorts  []string `json:"boot_ports"`
	OwnPorts   []string `json:"own_ports"`
	GivenPorts []string `json:"given_ports"`

	Host     host      `json:"host"`
	State    vmState   `json:"state"`
	Task     task      `json:"task"`
	Resize   resize    `json:"resize,omitzero"`
	Lock     lock      `json:"lock,omitzero"`
	Fault    string    `json:"fault"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	Launched time.Time `json:"launched"`
}

func (v server) key() string { return v.ID }

func (v server) status() string {
	switch v.Task {
	case taskResizePrep, taskResizeMigrating, taskResizeMigrated, taskResizeFinish:
		return "RESIZE"
	case taskResizeReverting:
		return "REVERT_RESIZE"
	}
	special := map[vmState]string{vmBuilding: "BUILD", vmStopped: "SHUTOFF", vmResized: "VERIFY_RESIZE"}
	return cmp.Or(special[v.State], strings.ToUpper(string(v.State)))
}

func (v server) powerState() int {
	const none, running, shutDown = 0, 1, 4
	switch {
	case v.State == vmStopped || v.Resize.From == vmStopped:
		return shutDown
	case v.State == vmActive || v.State == vmResized:
		return running
	}
	return none
}

// mustBeIn refuses an action unless the server is in one of the states.
func (v server) mustBeIn(action string, states ...vmState) error {
	if !slices.Contains(states, v.State) {
		return conflict("Cannot '%s' instance %s while it is in vm_state %s", action, v.ID, v.State)
	}
	return nil
}

// mustRestIn also refuses it while a task is under way.
func (v server) mustRestIn(action string, states ...vmState) error {
	if err := v.mustBeIn(action, states...); err != nil || v.Task == "" {
		return err
	}
	return conflict("Cannot '%s' instance %s while it is in task_state %s", action, v.ID, v.Task)
}

func (s *state) saveServer(v server) {
	v.Updated = s.now
	s.servers.put(v)
}

type serverHandler func(*call, server) (reply, error)

func (c *call) server(id string) (server, error) {
	return findVisible(c.servers, id, func(v server) bool { return c.owns(v.ProjectID) }, "", "Instance %s could not be found.")
}

// onServer hands h the server that the path names.
func onServer(h serverHandler) handler { return on((*call).server, h) }

func checkName(name string) error {
	if name == "" || name != strings.TrimSpace(name) {
		return badRequest("An invalid 'name' value was provided. The name must be: printable characters. Can not start or end with whitespace.")
	}
	return checkLength("name", name, maxText)
}

func (c *call) showServer(v server) (reply, error) {
	view := c.viewServer(v)
	if c.minor >= novaServerGroups { // lists leave them out
		view.ServerGroups = []string{}
		if g, ok := c.serverGroups.get(v.Hints.Group); ok {
			view.ServerGroups = []string{g.ID}
		}
	}
	return enveloped(http.StatusOK, "server", view)
}

func (c *call) updateServer(v server) (reply, error) {
	in, err := decodeMember[struct {
		Name        optional[string]     `json:"name"`
		Description optional[nullString] `json:"description"`
	}](c, "server")
	if err != nil {
		return reply{}, err
	}
	if in.Description.set && c.minor < novaDescriptions {
		return reply{}, c.unexpectedField("server", "description")
	}
	in.Name.assign(&v.Name)
	in.Description.assign(&v.Description)
	if err := cmp.Or(checkName(v.Name), checkLength("description", string(v.Description), maxText)); err != nil {
		return reply{}, err
	}
	c.saveServer(v)
	return c.showServer(c.servers.at(v.ID))
}

// lock keeps everyone but admins from deleting a server, changing its power
// state, flavor or metadata, and attaching or detaching anything.
type lock struct {
	Held    bool       `json:"held"`
	ByAdmin bool       `json:"by_admin"`
	Reason  nullString `json:"reason"`
}

func (c *call) checkUnlocked(v server) error {
	if v.Lock.Held && !c.isAdmin() {
		return conflict("Instance %s is locked", v.ID)
	}
	return nil
}

// onUnlockedServer is onServer for the requests that a lock refuses.
func onUnlockedServer(h serverHandler) handler {
	return onServer(func(c *call, v server) (reply, error) {
		if err := c.checkUnlocked(v); err != nil {
			return reply{}, err
		}
		return h(c, v)
	})
}

// lockServer lets an admin take over the owner's lock, but not the reverse.
func (c *call) lockServer(v server) (reply, error) {
	var in struct {
		Lock struct {
			Reason nullString `json:"locked_reason"`
		} `json:"lock"`
	}
	if c.minor >= novaLockReasons {
		if err := json.Unmarshal(c.body, &in); err != nil {
			return reply{}, badRequest("Invalid input for field/attribute lock. %v", err)
		}
	}
	isOwner := c.token.ProjectID == v.ProjectID
	if !v.Lock.Held || !isOwner {
		v.Lock = lock{Held: true, ByAdmin: !isOwner, Reason: in.Lock.Reason}
		c.saveServer(v)
	}
	return bodiless(http.StatusAccepted)
}

func (c *call) unlockServer(v server) (reply, error) {
	if v.Lock.ByAdmin && !c.isAdmin() {
		return reply{}, policyForbids("os_compute_api:os-lock-server:unlock:unlock_override")
	}
	v.Lock = lock{}
	c.saveServer(v)
	return bodiless(http.StatusAccepted)
}
