package engine

// Act is the smallest part of a change that can be agreed to.
type Act struct {
	Key    Key
	ID     string
	Action Action
	// Field is empty where the act concerns the whole resource, or only follows from its other acts.
	Field string
	// Removes identifies the entry that a shared list loses.
	Removes string
	// Risky acts lose data or interrupt a machine.
	Risky bool
}

// Consent says whether an act may be carried out.
type Consent func(Act) bool

// Harmless is the consent of automatic repair: it never replaces, disrupts or loses data.
func Harmless(act Act) bool { return !act.Risky }

// Shown is consent to the changes that someone has reviewed and to the steps that complete them, and
// to nothing that a later plan adds. The risky ones among them are covered only if risky is true.
func Shown(changes []*Change, risky bool) Consent {
	acts := map[Act]bool{}
	touched := map[Key]bool{}
	// made holds, for each resource that will be new, the id of the one that it replaces.
	made := map[Key]string{}
	for _, c := range changes {
		for _, act := range c.acts {
			if act.Risky && !risky {
				continue
			}
			acts[act], touched[act.Key] = true, true
			if act.Action == Create || act.Action == Replace {
				made[act.Key] = act.ID
			}
			// A removal that is risky at adoption is an ordinary one after the first step.
			act.Risky = false
			acts[act] = true
		}
	}
	return func(act Act) bool {
		old, isNew := made[act.Key]
		switch {
		case acts[act]:
			return true
		case act.Risky:
			return false
		case act.Action == Create:
			return isNew
		case act.Action == Update:
			return isNew && act.ID != old || act.Field == "" && touched[act.Key]
		default:
			return false
		}
	}
}
