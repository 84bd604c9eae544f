package glance

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

const (
	// selfKey holds the id of the image that the stamp was written for. A snapshot of a server inherits
	// the properties of its image, and without this would pass for Plumb's own.
	selfKey    = "plumb_image_id"
	attemptKey = "plumb_download_attempt"

	// abandonedAfter is how long an upload that is not this process's may last before it counts as dead.
	// Glance usually notices much sooner.
	abandonedAfter = time.Hour
)

// Status is an image's engine.Observed.Status.
type Status struct {
	Resource *api.ImageResourceStatus
	// Attempts is zero for an image whose data Plumb did not fetch.
	Attempts int
}

// settings are the attributes that a create sends and a reply shows.
type settings struct {
	ID         string              `json:"id"`
	Name       string              `json:"name"`
	Protected  bool                `json:"protected"`
	Tags       []string            `json:"tags,omitempty"`
	Visibility api.ImageVisibility `json:"visibility,omitempty"`
	Container  string              `json:"container_format"`
	Disk       string              `json:"disk_format"`
	MinDisk    int                 `json:"min_disk"`
	MinRAM     int                 `json:"min_ram"`
	Hidden     bool                `json:"os_hidden,omitempty"`
}

type imageBody struct {
	settings
	properties map[string]string
}

// MarshalJSON puts the properties among the attributes. There is always one, the mark.
func (b imageBody) MarshalJSON() ([]byte, error) {
	own, err := json.Marshal(b.settings)
	if err != nil {
		return nil, err
	}
	rest, err := json.Marshal(b.properties)
	if err != nil {
		return nil, err
	}
	return slices.Concat(own[:len(own)-1], []byte(","), rest[1:]), nil
}

type imageWire struct {
	settings
	Owner       string    `json:"owner"`
	Status      string    `json:"status"`
	Algorithm   string    `json:"os_hash_algo"`
	Hash        string    `json:"os_hash_value"`
	Size        int64     `json:"size"`
	VirtualSize int64     `json:"virtual_size"`
	CreatedAt   kind.Time `json:"created_at"`
	UpdatedAt   kind.Time `json:"updated_at"`
	// ImportingTo and FailedImport name stores.
	ImportingTo  string `json:"os_glance_importing_to_stores"`
	FailedImport string `json:"os_glance_failed_import"`

	// texts has every member that is a string, as properties are.
	texts map[string]string
}

func (w *imageWire) UnmarshalJSON(data []byte) error {
	type plain imageWire
	if err := json.Unmarshal(data, (*plain)(w)); err != nil {
		return err
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(data, &members)
	w.texts = map[string]string{}
	for key, value := range members {
		var text string
		if json.Unmarshal(value, &text) == nil {
			w.texts[key] = text
		}
	}
	return err
}

func read(ctx context.Context, glance *client.Service, id string) (imageWire, error) {
	return client.Get[imageWire](ctx, glance, client.Path("images", id), "")
}

func stampProperties(id string, stamp engine.Stamp) map[string]string {
	keys := kind.Metadata{}.Request(stamp)
	if len(keys) > 0 {
		keys[selfKey] = id
	}
	return keys
}

func (c images) observe(w imageWire) engine.Resource[image] {
	i := image{
		Name: w.Name, Protected: w.Protected, Tags: w.Tags, Visibility: w.Visibility, Container: w.Container, Disk: w.Disk,
		MinDisk: w.MinDisk, MinRAM: w.MinRAM, Properties: observeProperties(w.texts), stamp: map[string]string{},
	}
	maps.Copy(i.stamp, w.texts)
	maps.DeleteFunc(i.stamp, func(key, _ string) bool { return key != selfKey && !strings.HasPrefix(key, mark.Format) })

	o := engine.Observed{ID: w.ID, Name: w.Name, Scope: w.Owner, Created: w.CreatedAt.Time, CloudStatus: w.Status, Detail: string(w.Visibility)}
	const gib = 1 << 30
	o.Extra = Requirements{Disk: max(w.MinDisk, int((w.VirtualSize+gib-1)/gib)), RAM: w.MinRAM}
	if i.stamp[selfKey] == w.ID {
		_, o.Stamp = kind.ReadMetadata(i.stamp)
		i.attempt, _ = strconv.Atoi(w.texts[attemptKey])
	}
	// Others see only the images that were shared with them and accepted. An administrator sees everyone's.
	o.Public = w.Visibility == api.ImagePublic || (w.Visibility == api.ImageShared && !c.session.Admin)
	o.NeverHeldData = i.attempt > 0 && slices.Contains([]string{"queued", "saving", "uploading", "importing", "killed"}, w.Status)
	if t := c.transfers.of(w.ID); t != nil && (o.NeverHeldData || t.broken.Load()) {
		o.NeverHeldData = true
		o.Phase, o.Reason = t.phase()
	} else {
		o.Phase, o.Reason = phaseOf(w, o.NeverHeldData)
	}
	if w.Protected && !o.NeverHeldData {
		o.Protection = "the image is protected, so it is not deleted; first apply protected: false alone, or lift the protection in Glance"
	}

	status := &api.ImageResourceStatus{
		Name: w.Name, Status: w.Status, Protected: w.Protected, Visibility: string(w.Visibility),
		SizeB: w.Size, VirtualSizeB: w.VirtualSize, Tags: kind.SortedText(w.Tags),
	}
	if w.Hash != "" {
		status.Hash = &api.ImageHash{Algorithm: w.Algorithm, Value: w.Hash}
	}
	o.Status = Status{status, i.attempt}
	return engine.Resource[image]{Observed: o, State: i}
}

// phaseOf judges an image that this process is not filling. unfinished says that some run of Plumb began to.
func phaseOf(w imageWire, unfinished bool) (engine.Phase, string) {
	const interrupted = "the transfer of its data was interrupted"
	switch {
	case w.Status == "active":
		return engine.Ready, ""
	case unfinished && w.Status == "saving" && time.Since(w.UpdatedAt.Time) > abandonedAfter:
		return engine.Failed, interrupted
	case w.Status == "saving", w.Status == "uploading", w.Status == "importing":
		return engine.Busy, "Glance is receiving its data"
	case unfinished:
		return engine.Failed, interrupted
	default:
		return engine.Failed, "the image is " + w.Status + ", so nothing can boot from it"
	}
}
