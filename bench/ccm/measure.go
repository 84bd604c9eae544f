package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/rig"
)

// figures are what one run measures.
type figures struct {
	size
	served time.Duration
	rig.Idle
	repairs    []time.Duration // as drifts
	residentMB float64

	// These are of a second process, which finds everything in place.
	restartWrites int
	restartMB     float64
}

const timeout = 30 * time.Minute

func measure(ctx context.Context, s settings, size size) (figures, error) {
	limit := timeout + time.Duration(s.idlePeriods)*s.period
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	f := figures{size: size}
	options := rig.Options{
		Program: s.program,
		Flags: []string{
			"--resync-period", s.period.String(), "--cloud-qps", "0", "--kube-api-qps", "500", "--kube-api-burst", "500", "--leader-elect=false",
		},
		Sandbox: sandbox.Options{Record: true, TokenLife: 2 * limit},
	}
	err := rig.RunBare(options, func(t cloudtest.T, r *rig.Rig) error {
		log.Printf("%v: creating the machines; the controller's log will be %s", size, r.Log)
		c := newCluster(t, r, size, s.groupPerService)
		go c.sendHeartbeats(ctx)
		if err := r.WithCloudController(ctx, c.config(), func(ctx context.Context) error { return f.measureFirst(ctx, s, c) }); err != nil {
			return err
		}
		log.Printf("%v: restarting", size)
		return f.measureRestart(ctx, s, c)
	})
	return f, err
}

func (f *figures) measureFirst(ctx context.Context, s settings, c *cluster) (err error) {
	start := time.Now()
	log.Printf("%v: registering the Nodes", f.size)
	if err := c.register(ctx); err != nil {
		return fmt.Errorf("registering the Nodes: %w", err)
	}
	log.Printf("%v: creating the Services", f.size)
	if err := c.expose(ctx); err != nil {
		return fmt.Errorf("serving the Services: %w", err)
	}
	f.served = time.Since(start)
	log.Printf("%v: watching the idle controller", f.size)
	if f.Idle, err = c.WatchIdle(ctx, s.period, s.idlePeriods); err != nil {
		return err
	}
	for _, d := range drifts {
		log.Printf("%v: removing %s", f.size, d.what)
		took, err := d.timeRepair(ctx, c, s.period)
		if err != nil {
			return fmt.Errorf("the repair of %s: %w", d.what, err)
		}
		f.repairs = append(f.repairs, took)
	}
	if _, err := c.WatchIdle(ctx, s.period, 0); err != nil { // so that the restart finds nothing half done
		return err
	}
	f.residentMB, err = c.PeakResidentMB()
	return err
}

// measureRestart lets a new process list the load balancers a few times, so that it has planned with all that it read.
func (f *figures) measureRestart(ctx context.Context, s settings, c *cluster) error {
	const rounds = 3
	var writes, lists atomic.Int64
	c.Cloud.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if cloudtest.Writes(r) {
			writes.Add(1)
		} else if strings.HasSuffix(r.URL.Path, "/loadbalancers") {
			lists.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	return c.WithCloudController(ctx, c.config(), func(ctx context.Context) (err error) {
		if err := rig.Await(ctx, func() bool { return lists.Load() >= rounds }); err != nil {
			return err
		}
		if _, err := c.WatchIdle(ctx, s.period, 0); err != nil {
			return err
		}
		f.restartWrites = int(writes.Load())
		f.restartMB, err = c.PeakResidentMB()
		return err
	})
}
