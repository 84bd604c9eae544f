package client

import (
	"net/http"
	"sync"
	"time"
)

// pause is a time during which the cloud wants no requests.
type pause struct {
	mu    sync.Mutex
	until time.Time
	who   string // the service that asked for it
}

func (p *pause) extend(d time.Duration, who string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(d); until.After(p.until) {
		p.until, p.who = until, who
	}
}

func (p *pause) left() (d time.Duration, who string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until), p.who
}

// holdBack honours a Retry-After. A rate limiter often stands before all services; an outage is one service's own.
func (s *Service) holdBack(status int, d time.Duration) {
	if status == http.StatusServiceUnavailable {
		s.unavailable.extend(d, s.api.title)
	} else {
		s.link.throttled.extend(d, s.api.title)
	}
}

// pauseLeft is the longer of the session's pause and the service's own.
func (s *Service) pauseLeft() (d time.Duration, who string) {
	d, who = s.link.throttled.left()
	if own, _ := s.unavailable.left(); own > d {
		return own, s.api.title
	}
	return d, who
}
