package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"plumb.dev/plumb/internal/sandbox"
	"plumb.dev/plumb/test/rig"
)

// figures are what one run measures.
type figures struct {
	objects int
	ready   time.Duration

	// These are counted while nothing changes. requests leaves out pages after the first.
	requests, distinct, pages int
	cloudWrites, kubeWrites   int

	repair     time.Duration
	residentMB float64
}

const patience = 15 * time.Minute

func measure(ctx context.Context, s settings, objects int) (figures, error) {
	ctx, cancel := context.WithTimeout(ctx, patience+time.Duration(s.idlePeriods)*s.period)
	defer cancel()
	f := figures{objects: objects}
	options := rig.Options{
		Program: s.program,
		Flags:   []string{"--resync-period", s.period.String(), "--cloud-qps", "0"},
		Sandbox: sandbox.Options{Record: true},
	}
	err := rig.Run(ctx, options, func(ctx context.Context, r *rig.Rig) (err error) {
		log.Printf("%d objects: applying", objects)
		start := time.Now()
		if err := declare(ctx, r.Kube, objects/stackSize); err != nil {
			return err
		}
		f.ready = time.Since(start)
		log.Printf("%d objects: watching the idle operator", objects)
		if err := f.watchIdle(ctx, s, r); err != nil {
			return err
		}
		log.Printf("%d objects: causing drift", objects)
		if f.repair, err = slowestRepair(ctx, r, objects/stackSize); err != nil {
			return err
		}
		f.residentMB, err = peakResidentMB(r.Operator.Pid)
		return err
	})
	return f, err
}

func (f *figures) watchIdle(ctx context.Context, s settings, r *rig.Rig) error {
	before, err := awaitQuiet(ctx, r, s.period)
	if err != nil {
		return err
	}
	r.Cloud.ResetRequests()
	if err := sleep(ctx, time.Duration(s.idlePeriods)*s.period); err != nil {
		return err
	}
	distinct := map[string]bool{}
	for _, request := range r.Cloud.Requests() {
		if request.IsWrite() {
			f.cloudWrites++
		}
		if query, err := url.ParseQuery(request.Query); err == nil && query.Has("marker") {
			f.pages++
		} else {
			f.requests++
			distinct[request.Path+"?"+request.Query] = true
		}
	}
	after, err := kubeWrites(ctx, r)
	f.distinct, f.kubeWrites = len(distinct), after-before
	return err
}

// awaitQuiet lets the last events and statuses be written, for a few periods at most, and returns the count of writes.
func awaitQuiet(ctx context.Context, r *rig.Rig, period time.Duration) (int, error) {
	count, err := kubeWrites(ctx, r)
	for tries, last := 0, -1; err == nil && count != last && tries < 12; tries++ {
		if err = sleep(ctx, period); err == nil {
			last = count
			count, err = kubeWrites(ctx, r)
		}
	}
	return count, err
}

// writeCounter matches the API server's own counts of writes to all that the operator may write to.
var writeCounter = regexp.MustCompile(`(?m)^apiserver_request_total\{.*(?:plumb\.dev"|resource="(?:events|secrets)").*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\S+)$`)

func kubeWrites(ctx context.Context, r *rig.Rig) (int, error) {
	server, err := discovery.NewDiscoveryClientForConfig(r.Kube.Config)
	if err != nil {
		return 0, err
	}
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	total := 0
	for _, match := range writeCounter.FindAllSubmatch(metrics, -1) {
		count, err := strconv.ParseFloat(string(match[1]), 64)
		if err != nil {
			return 0, err
		}
		total += int(count)
	}
	if total == 0 {
		return 0, errors.New("the API server's metrics show no writes at all, so they cannot be trusted to show idle ones")
	}
	return total, nil
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func peakResidentMB(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0, errors.New("/proc gives no VmHWM")
	}
	kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes * 1024 / 1e6, err
}

func until(ctx context.Context, holds func() (bool, error)) error {
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) { return holds() })
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
