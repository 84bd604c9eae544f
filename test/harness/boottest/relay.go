package boottest

import (
	"io"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"
)

// relay passes each TCP connection on to one of its targets, at random among those that answer.
type relay struct {
	listener net.Listener
	targets  atomic.Pointer[[]string]
}

// relay passes on connections until the test ends.
func (h *Host) relay(from, to string) {
	r, err := newRelay(from, []string{to})
	h.must(err)
	h.t.Cleanup(func() { r.listener.Close() })
}

func newRelay(address string, targets []string) (*relay, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	r := &relay{listener: listener}
	r.targets.Store(&targets)
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(near)
		}
	}()
	return r, nil
}

func (r *relay) pass(near net.Conn) {
	defer near.Close()
	targets := *r.targets.Load()
	for _, i := range rand.Perm(len(targets)) {
		far, err := net.DialTimeout("tcp", targets[i], 3*time.Second)
		if err != nil {
			continue
		}
		go func() {
			_, _ = io.Copy(far, near)
			far.Close()
		}()
		_, _ = io.Copy(near, far)
		return
	}
}
