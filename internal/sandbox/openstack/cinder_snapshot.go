package openstack

import (
	"net/http"
	"time"
)

// A snapshot keeps its volume from being deleted. The sandbox cannot restore one.
type snapshot struct {
	ID          string    `json:"id"`
	Name        *string   `json:"name"`
	Description *string   `json:"description"`
	ProjectID   string    `json:"os-extended-snapshot-attributes:project_id"`
	VolumeID    string    `json:"volume_id"`
	Size        int       `json:"size"`
	Status      string    `json:"status"`
	Metadata    metadata  `json:"metadata"`
	Created     time.Time `json:"created_at"`
}

func (snap snapshot) key() string { return snap.ID }

type snapshotView struct {
	snapshot
	Created nullString `json:"created_at"`
}

func (*call) viewSnapshot(snap snapshot) snapshotView {
	return snapshotView{snap, zonelessTime(snap.Created)}
}

func (c *call) snapshot(id string) (snapshot, error) {
	return findVisible(c.snapshots, id, func(snap snapshot) bool { return c.owns(snap.ProjectID) }, "", "Snapshot %s could not be found.")
}

func (c *call) listSnapshots() (reply, error) {
	candidates := c.snapshots.all()
	if c.query.Has("volume_id") {
		candidates = c.snapshotsByVolume.find(c.query.Get("volume_id"))
	}
	rows := filtered(candidates, func(snap snapshot) bool { return c.listsProject(snap.ProjectID) })
	return pagedList(c, "snapshots", rows, snapshot.key, c.viewSnapshot)
}

func (c *call) createSnapshot() (reply, error) {
	in, err := decodeMember[struct {
		volumeLabels
		VolumeID string `json:"volume_id"`
		Force    bool   `json:"force"`
	}](c, "snapshot")
	if err != nil {
		return reply{}, err
	}
	vol, err := c.volume(in.VolumeID)
	if err != nil {
		return reply{}, err
	}
	allowedInUse := vol.Status == volumeInUse && (in.Force || c.minor >= cinderSnapshotInUse)
	if vol.Status != volumeAvailable && !allowedInUse {
		return reply{}, badRequest("Invalid volume: Volume %s status must be available, but current status is: %s.", vol.ID, vol.Status)
	}
	snap := snapshot{
		ID: newUUID(), Name: in.Name.value, Description: in.Description.value, Metadata: in.Metadata.value.merged(nil),
		ProjectID: c.token.ProjectID, VolumeID: vol.ID, Size: vol.Size, Status: volumeCreating, Created: c.now,
	}
	c.snapshots.put(snap)
	c.later(advanceSnapshot, snap.ID)
	return enveloped(http.StatusAccepted, "snapshot", c.viewSnapshot(snap))
}

func (c *call) deleteSnapshot(snap snapshot) (reply, error) {
	if snap.Status != volumeAvailable {
		return reply{}, badRequest("Invalid snapshot: Snapshot status must be available or error and must not be part of a consistency group.")
	}
	snap.Status = volumeDeleting
	c.snapshots.put(snap)
	c.later(advanceSnapshot, snap.ID)
	return bodiless(http.StatusAccepted)
}

func (s *state) advanceSnapshot(id string) {
	switch snap := s.snapshots.at(id); snap.Status {
	case volumeCreating:
		snap.Status = volumeAvailable
		s.snapshots.put(snap)
	case volumeDeleting:
		s.snapshots.remove(id)
	}
}
