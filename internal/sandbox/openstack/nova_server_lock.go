package openstack

import (
	"encoding/json"
	"net/http"
)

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
