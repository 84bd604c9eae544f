package display

import "plumb.dev/plumb/internal/engine"

// Document is a plan for programs, as -o json prints it. Within one apiVersion, fields are only ever added.
type Document struct {
	APIVersion string  `json:"apiVersion"`
	Kind       string  `json:"kind"`
	Owner      string  `json:"owner"`
	Cluster    string  `json:"cluster,omitempty"`
	Cloud      Cloud   `json:"cloud,omitzero"`
	Project    Project `json:"project,omitzero"`
	VCenter    string  `json:"vCenter,omitempty"`
	Region     string  `json:"region"`
	// Digest is what --expect takes.
	Digest  string `json:"digest"`
	Summary Counts `json:"summary"`
	// Changes has an item for each resource that has an action, is not settled, or has notes or foreign entries.
	Changes []Change `json:"changes"`
	// Leftovers are the owner's resources that are no longer declared, and that the plan leaves alone.
	Leftovers []Resource `json:"leftovers"`
	// Health says what is wrong with a cluster that no change corrects. It is absent if nothing is.
	Health []string `json:"health,omitempty"`
	// Result is present for the commands that write.
	Result *DocumentResult `json:"result,omitempty"`
}

// Cloud is the OpenStack cloud that the credentials are for.
type Cloud struct {
	// Name is the entry in clouds.yaml. It is absent if the credentials came from variables.
	Name string `json:"name,omitempty"`
	// Host is Keystone's. It is absent for the built-in sandbox.
	Host string `json:"host,omitempty"`
}

func (c Cloud) String() string {
	if c.Name != "" && c.Host != "" {
		return c.Name + " (" + c.Host + ")"
	}
	return c.Name + c.Host
}

// Project is the project that the credentials are for.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Name names a declared or expanded object.
type Name struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Resource is an object and its resource in the cloud.
type Resource struct {
	Name
	// ID is absent until the resource exists.
	ID string `json:"id,omitempty"`
	// Path is a VM's inventory path.
	Path string `json:"path,omitempty"`
	// Root is the declared object that it belongs to, which may be itself.
	Root Name `json:"root,omitzero"`
}

// Change is the plan for one resource.
type Change struct {
	Resource
	Action engine.Action `json:"action"`
	// Effect is the strongest among the diffs of an update or a replacement.
	Effect string `json:"effect,omitempty"`
	Adopts bool   `json:"adopts,omitempty"`
	// Risk says what would be lost or interrupted. A change that has one needs --allow-disruption.
	Risk    string        `json:"risk,omitempty"`
	Impacts []Impact      `json:"impacts,omitempty"`
	Diffs   []Diff        `json:"diffs,omitempty"`
	Foreign []Foreign     `json:"foreign,omitempty"`
	Notes   []string      `json:"notes,omitempty"`
	Status  engine.Status `json:"standing"`
	Reason  string        `json:"reason,omitempty"`
}

// Impact is something that a change destroys, detaches, interrupts or opens.
type Impact struct {
	Type engine.ImpactType `json:"type"`
	// Kind and ID name the resource that is affected, or that holds the affected address or entry.
	Kind          string `json:"kind,omitempty"`
	ID            string `json:"id,omitempty"`
	Description   string `json:"description"`
	NeedsApproval bool   `json:"needsApproval"`
}

// Diff is the change of one field, with its values as the text of a plan shows them.
type Diff struct {
	Field  string `json:"field"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Effect string `json:"effect,omitempty"`
	Note   string `json:"note,omitempty"`
	// Entries details the change to a shared list.
	Entries []EntryDiff `json:"entries,omitempty"`
}

// EntryDiff adds an entry to a shared list, removes one, or with both Old and New changes it.
type EntryDiff struct {
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Foreign says that Plumb did not add the entry that is removed.
	Foreign bool `json:"foreign,omitempty"`
}

// Foreign is an entry of a shared list that the resource's own object did not add.
type Foreign struct {
	Field string `json:"field"`
	Entry string `json:"entry"`
	Kept  bool   `json:"kept"`
	Why   string `json:"why"`
}

// DocumentResult is what became of the plan.
type DocumentResult struct {
	Outcome Outcome `json:"outcome"`
	// Done counts the planned changes that have settled.
	Done Counts `json:"done"`
	// Unfinished has what remained to do in the end, with the reasons.
	Unfinished []Change `json:"unfinished"`
}

var effectNames = map[engine.Effect]string{
	engine.InPlace: "inPlace", engine.Disruptive: "disruptive", engine.Replacement: "replacement",
}

// Document returns the plan for programs. result is nil if it was only shown.
func (plan *Plan) Document(result *Result) Document {
	doc := Document{
		APIVersion: "plumb.dev/v1alpha1", Kind: "Plan",
		Owner: plan.Owner, Cluster: plan.Cluster, Cloud: plan.Cloud, Project: Project{plan.ProjectID, plan.ProjectName}, Region: plan.Region, VCenter: plan.VCenter,
		Digest: plan.Digest, Summary: tallyOf(plan.Changes).counts(), Changes: []Change{}, Leftovers: []Resource{}, Health: plan.Health,
	}
	for _, c := range listed(plan.Changes) {
		if noteworthy(c) {
			doc.Changes = append(doc.Changes, changeOf(c))
		}
	}
	for _, c := range plan.Leftovers {
		doc.Leftovers = append(doc.Leftovers, resourceOf(c))
	}
	if result != nil {
		doc.Result = &DocumentResult{Outcome: result.Outcome, Done: result.done.counts(), Unfinished: []Change{}}
		for _, c := range result.unfinished {
			doc.Result.Unfinished = append(doc.Result.Unfinished, changeOf(c))
		}
	}
	return doc
}

func resourceOf(c *engine.Change) Resource {
	return Resource{Name: Name(c.Key), ID: observed(c).ID, Path: observed(c).Path, Root: Name(c.Root)}
}

func changeOf(c *engine.Change) Change {
	change := Change{
		Resource: resourceOf(c), Action: c.Action, Adopts: c.Adopts, Risk: c.Risk, Notes: c.Notes,
		Status: c.Status, Reason: c.Reason,
	}
	alters := c.Action == engine.Update || c.Action == engine.Replace
	if alters {
		change.Effect = effectNames[c.Effect()]
	}
	for _, d := range diffs(c) {
		diff := Diff{Field: d.Field, Old: d.Old, New: d.New, Note: d.Note}
		if alters {
			diff.Effect = effectNames[d.Effect]
		}
		for _, e := range d.Entries {
			diff.Entries = append(diff.Entries, EntryDiff{e.Old, e.New, e.Foreign})
		}
		change.Diffs = append(change.Diffs, diff)
	}
	for _, i := range c.Impacts {
		change.Impacts = append(change.Impacts, Impact{i.Type, i.Resource.Kind, i.Resource.ID, i.Description, i.NeedsApproval})
	}
	for _, f := range c.Foreign {
		change.Foreign = append(change.Foreign, Foreign(f))
	}
	return change
}
