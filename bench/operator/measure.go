package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/rig"
)

// figures are what one run measures.
type figures struct {
	size    string
	objects int
	ready   time.Duration
	rig.Idle
	repair     time.Duration
	residentMB float64
	// restart is how long a new process takes to repair one port. The writes are those of another, with nothing to repair.
	restart                              time.Duration
	restartCloudWrites, restartAPIWrites int
}

const (
	timeout = 30 * time.Minute
	// lastStatus is time for a repair's status to be written.
	lastStatus = 10 * time.Second
)

func measure(ctx context.Context, s settings, manifests string, ports []string) (f figures, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout+time.Duration(s.idlePeriods)*s.period)
	defer cancel()
	options := rig.Options{
		Program: s.program,
		Flags:   []string{"--resync-period", s.period.String(), "--cloud-qps", "0"},
		Sandbox: sandbox.Options{Record: true},
	}
	err = rig.RunBare(options, func(t cloudtest.T, r *rig.Rig) error {
		err := r.WithOperator(ctx, func(ctx context.Context) (err error) {
			start := time.Now()
			if f.objects, err = declare(ctx, r.Kube, manifests); err != nil {
				return err
			}
			f.ready = time.Since(start)
			log.Printf("%d objects are Ready", f.objects)
			if f.Idle, err = r.WatchIdle(ctx, s.period, s.idlePeriods); err != nil {
				return err
			}
			// Each round follows the last at once, and so starts just after a read, which is the worst moment.
			for _, port := range ports[1:] {
				took, err := timeRepair(t, r, port, func(await func(context.Context) error) error { return await(ctx) })
				f.repair = max(f.repair, took)
				if err != nil {
					return err
				}
			}
			return f.linger(r, lastStatus)
		})
		if err != nil {
			return err
		}
		// This goes first, or the other would have made the writes that it looks for.
		if err := f.watchRestart(ctx, r, s.period); err != nil {
			return err
		}
		return f.timeRestart(ctx, t, r, ports[0])
	})
	return f, err
}

// timeRestart measures up to a repair, since that comes only once every object and the whole cloud have been read.
func (f *figures) timeRestart(ctx context.Context, t cloudtest.T, r *rig.Rig, port string) (err error) {
	f.restart, err = timeRepair(t, r, port, func(await func(context.Context) error) error {
		return r.WithOperator(ctx, func(ctx context.Context) error { return cmp.Or(await(ctx), f.linger(r, lastStatus)) })
	})
	return err
}

// watchRestart counts the writes of a process that finds nothing amiss.
func (f *figures) watchRestart(ctx context.Context, r *rig.Rig, period time.Duration) error {
	before, err := r.KubeWrites(ctx)
	if err != nil {
		return err
	}
	r.Cloud.ResetRequests()
	if err := r.WithOperator(ctx, func(context.Context) error { return f.linger(r, maxRestart+period) }); err != nil {
		return err
	}
	rounds := 0
	for _, request := range r.Cloud.Requests() {
		if request.IsWrite() {
			f.restartCloudWrites++
		} else if strings.HasSuffix(request.Path, "/networks") && !strings.Contains(request.Query, "marker=") {
			rounds++
		}
	}
	if rounds < 2 {
		return errors.New("the restarted operator never came to a second round of lists, so its silence shows nothing")
	}
	after, err := r.KubeWrites(ctx)
	f.restartAPIWrites = after - before
	return err
}

// linger lets the process run on, and then notes its peak of memory.
func (f *figures) linger(r *rig.Rig, d time.Duration) error {
	time.Sleep(d)
	resident, err := r.PeakResidentMB()
	f.residentMB = max(f.residentMB, resident)
	return err
}

// timeRepair takes the security groups off a port behind the operator's back, and times their return.
// during is to call await while an operator is running.
func timeRepair(t cloudtest.T, r *rig.Rig, name string, during func(await func(context.Context) error) error) (took time.Duration, err error) {
	user := cloudtest.LogIn(t, r.Cloud)
	port := user.Pick(user.Query(cloudtest.Port, "name="+name), name)
	start := time.Now()
	user.Update(port, "{security_groups: []}")
	err = during(func(ctx context.Context) error {
		defer func() { took = time.Since(start) }()
		return rig.Await(ctx, func() bool { return user.Read(port).Text("security_groups") != "" })
	})
	if err != nil {
		return 0, fmt.Errorf("Port/%s was not repaired: %w", name, err)
	}
	return took, nil
}
