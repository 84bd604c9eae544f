package checker

import "fmt"

// effectType says what happened to a resource.
type effectType string

const (
	destroyed effectType = "was destroyed"
	detached  effectType = "was detached from"
	attached  effectType = "was attached to"
	resized   effectType = "was resized"
	marked    effectType = "was taken over"
	lost      effectType = "lost the"
	gained    effectType = "gained the"
)

// effect is one difference between two snapshots.
type effect struct {
	typ effectType
	// subject is as it was before, unless it is new.
	subject *resource
	// host is what the subject was attached to or detached from.
	host *resource
	// entry is what the subject lost or gained.
	entry entry
	// before and now are the snapshots, and after is the write that came last.
	before, now snapshot
	after       string
}

func (e effect) String() string {
	switch e.typ {
	case attached, detached:
		return fmt.Sprintf("%s %s %s", e.subject, e.typ, e.host)
	case lost, gained:
		return fmt.Sprintf("%s %s %s", e.subject, e.typ, e.entry.key())
	default:
		return fmt.Sprintf("%s %s", e.subject, e.typ)
	}
}

func effectsBetween(before, now snapshot) []effect {
	var effects []effect
	note := func(e effect) {
		e.before, e.now = before, now
		effects = append(effects, e)
	}
	for id, was := range before {
		is := now[id]
		if host := before[was.attachedTo]; host != nil && (is == nil || is.attachedTo != was.attachedTo) {
			note(effect{typ: detached, subject: was, host: host})
		}
		if is == nil {
			note(effect{typ: destroyed, subject: was})
			continue
		}
		if was.flavor != is.flavor {
			note(effect{typ: resized, subject: was})
		}
		if was.mark == nil && is.mark != nil {
			note(effect{typ: marked, subject: was})
		}
		for key, e := range was.entries {
			if _, kept := is.entries[key]; !kept {
				note(effect{typ: lost, subject: was, entry: e})
			}
		}
	}
	for id, is := range now {
		was, existed := before[id]
		if !existed {
			was = &resource{kind: is.kind, id: id, name: is.name, mark: is.mark, network: is.network}
		}
		if host := now[is.attachedTo]; host != nil && is.attachedTo != was.attachedTo {
			note(effect{typ: attached, subject: was, host: host})
		}
		for key, e := range is.entries {
			if _, had := was.entries[key]; !had && e.grantsAccess() {
				note(effect{typ: gained, subject: was, entry: e})
			}
		}
	}
	return effects
}

func (e entry) grantsAccess() bool {
	return e.typ != addressEntry && e.typ != nameServerEntry && e.typ != memberEntry
}

// opensListener reports whether a listener lost the last of its allowed ranges, and so lets everyone in.
func (e effect) opensListener() bool {
	if e.entry.typ != rangeEntry {
		return false
	}
	listener, entries := e.entry.listener.key(), e.now[e.subject.id].entries
	for _, other := range entries {
		if other.typ == rangeEntry && other.listener.key() == listener {
			return false
		}
	}
	_, remains := entries[listener]
	return remains
}

// inUse reports whether a port carries traffic for a server or a floating IP.
func (s snapshot) inUse(p *resource) bool {
	for _, other := range s {
		if other.attachedTo == p.id {
			return true
		}
	}
	return p.attachedTo != ""
}
