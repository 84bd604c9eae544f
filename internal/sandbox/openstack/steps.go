package openstack

import (
	"slices"
	"sort"
	"time"
)

// A step is something that the cloud will do later. It is plain data, so that
// it survives a restart. By the time it is due its target may have changed or
// gone, so each action first checks that it still applies.
type step struct {
	ID     string    `json:"id"`
	Due    time.Time `json:"due"`
	Action action    `json:"action"`
	Target string    `json:"target"`
}

func (st step) key() string { return st.ID }

type action string

const (
	expireToken      action = "expire token"
	settlePort       action = "settle port"
	settleFloatingIP action = "settle floating IP"
	advanceServer    action = "advance server"
	forgetServer     action = "forget server"
	detachPort       action = "detach port" // its target is server/port
	advanceVolume    action = "advance volume"
	advanceSnapshot  action = "advance snapshot"
	finishImport     action = "finish import"
	settleBalancer   action = "settle load balancer"
)

var actions = map[action]func(s *state, target string){
	expireToken:      func(s *state, id string) { s.tokens.remove(id) },
	forgetServer:     func(s *state, id string) { s.deletedServers.remove(id) },
	settlePort:       (*state).settlePort,
	settleFloatingIP: (*state).settleFloatingIP,
	advanceServer:    (*state).advanceServer,
	detachPort:       (*state).detachPort,
	advanceVolume:    (*state).advanceVolume,
	advanceSnapshot:  (*state).advanceSnapshot,
	finishImport:     (*state).finishImport,
	settleBalancer:   (*state).settleBalancer,
}

// later schedules an action for one transition from now.
func (s *state) later(a action, target string) { s.schedule(s.options.Transition, a, target) }

func (s *state) schedule(after time.Duration, a action, target string) {
	st := step{ID: newUUID(), Due: s.now.Add(after), Action: a, Target: target}
	s.steps.put(st)
	at := sort.Search(len(s.queue), func(i int) bool { return s.queue[i].Due.After(st.Due) })
	s.queue = slices.Insert(s.queue, at, st)
}

// advance carries out, in order, every step that is due by now, including
// those that the steps themselves schedule.
func (s *state) advance(now time.Time) {
	now = now.UTC()
	for len(s.queue) > 0 && !s.queue[0].Due.After(now) {
		st := s.queue[0]
		s.queue = s.queue[1:]
		if _, ok := s.steps.get(st.ID); !ok {
			continue // its transaction was rolled back
		}
		s.steps.remove(st.ID)
		s.now = st.Due
		if perform, known := actions[st.Action]; known {
			perform(s, st.Target)
		}
	}
	s.commit()
	s.now = now
}

// requeue rebuilds the queue after the steps were loaded.
func (s *state) requeue() {
	s.queue = s.steps.all()
	slices.SortFunc(s.queue, func(a, b step) int { return a.Due.Compare(b.Due) })
}
