package openstack

import (
	"container/heap"
	"strings"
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

func (s *state) perform(st step) {
	switch st.Action {
	case expireToken:
		s.tokens.remove(st.Target)
	case settlePort:
		s.settlePort(st.Target)
	case settleFloatingIP:
		s.settleFloatingIP(st.Target)
	case advanceServer:
		s.advanceServer(st.Target)
	case forgetServer:
		s.deletedServers.remove(st.Target)
	case detachPort:
		serverID, portID, _ := strings.Cut(st.Target, "/")
		s.detachPort(serverID, portID)
	case advanceVolume:
		s.advanceVolume(st.Target)
	case advanceSnapshot:
		s.advanceSnapshot(st.Target)
	case finishImport:
		s.finishImport(st.Target)
	case settleBalancer:
		s.settleBalancer(st.Target)
	}
}

// later schedules an action for one transition from now.
func (s *state) later(a action, target string) { s.schedule(s.options.Transition, a, target) }

func (s *state) schedule(after time.Duration, a action, target string) {
	st := step{ID: newUUID(), Due: s.now.Add(after), Action: a, Target: target}
	s.steps.put(st)
	heap.Push(&s.queue, st)
}

// advance carries out, in order, every step that is due by now, including
// those that the steps themselves schedule.
func (s *state) advance(now time.Time) {
	now = now.UTC()
	for len(s.queue) > 0 && !s.queue[0].Due.After(now) {
		st := heap.Pop(&s.queue).(step)
		if _, ok := s.steps.get(st.ID); !ok {
			continue // its transaction was rolled back
		}
		s.steps.remove(st.ID)
		s.now = st.Due
		s.perform(st)
	}
	s.commit()
	s.now = now
}

// requeue rebuilds the queue after the steps were loaded.
func (s *state) requeue() {
	s.queue = s.steps.all()
	heap.Init(&s.queue)
}

// stepQueue is a heap with the earliest step on top.
type stepQueue []step

func (q *stepQueue) Len() int           { return len(*q) }
func (q *stepQueue) Less(i, j int) bool { return (*q)[i].Due.Before((*q)[j].Due) }
func (q *stepQueue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *stepQueue) Push(st any)        { *q = append(*q, st.(step)) }

func (q *stepQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
