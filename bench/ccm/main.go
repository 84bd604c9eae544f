// Command ccm measures the cloud controller manager in a small cluster and in a large one, and fails if it misses a bound.
// It needs Linux, whose /proc gives the peak of resident memory.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/test/harness/rig"
)

const (
	maxRepairPeriods = 2
	maxResidentMB    = 200
	// maxServices is what the sandbox's external network has addresses for.
	maxServices = 250
)

type size struct{ nodes, services int }

func (s size) String() string { return fmt.Sprintf("%d Nodes and %d Services", s.nodes, s.services) }

var small = size{nodes: 5, services: 2}

type settings struct {
	program         string
	large           size
	groupPerService bool
	period          time.Duration
	idlePeriods     int
}

func main() {
	var s settings
	flag.StringVar(&s.program, "program", "bin/plumb-controller", "the program to measure")
	flag.IntVar(&s.large.nodes, "nodes", 500, "the Nodes in the large run")
	flag.IntVar(&s.large.services, "services", 200, "the Services in the large run")
	flag.BoolVar(&s.groupPerService, "group-per-service", false, "leave out node-security-group, so that each Service puts a group on every Node's port")
	flag.DurationVar(&s.period, "period", 10*time.Second, "the controller's --resync-period")
	flag.IntVar(&s.idlePeriods, "idle-periods", 3, "how many periods to watch the idle controller for")
	flag.Parse()
	rig.Main(func(ctx context.Context) error { return run(ctx, s) })
}

func run(ctx context.Context, s settings) error {
	if s.large.nodes < 1 || s.large.services < 1 || s.large.services > maxServices || s.idlePeriods < 1 {
		return fmt.Errorf("-nodes, -services and -idle-periods must be at least 1, and -services at most %d", maxServices)
	}
	// The small run mostly waits, so it can go alongside.
	var few, many figures
	runs, ctx := errgroup.WithContext(ctx)
	runs.Go(func() (err error) { few, err = measure(ctx, s, small); return err })
	runs.Go(func() (err error) { many, err = measure(ctx, s, s.large); return err })
	if err := runs.Wait(); err != nil {
		return err
	}
	return errors.Join(report(s, few, many), judge(s, few, many))
}

func report(s settings, few, many figures) error {
	periods := float64(s.idlePeriods)
	row, flush := rig.Table(few, many)
	row("Nodes", "%.0f", func(f figures) float64 { return float64(f.nodes) })
	row("Services", "%.0f", func(f figures) float64 { return float64(f.services) })
	row("Seconds until all are served", "%.0f", func(f figures) float64 { return f.served.Seconds() })
	row("Idle: cloud requests a period", "%.1f", func(f figures) float64 { return float64(f.Requests) / periods })
	row("Idle: further pages a period", "%.1f", func(f figures) float64 { return float64(f.Pages) / periods })
	row("Idle: distinct requests", "%.0f", func(f figures) float64 { return float64(f.Distinct) })
	row("Idle: writes to the cloud", "%.0f", func(f figures) float64 { return float64(f.CloudWrites) })
	row("Idle: writes to the API server", "%.0f", func(f figures) float64 { return float64(f.KubeWrites) })
	for i, d := range drifts {
		row("Repair of "+d.what+", in periods", "%.2f", func(f figures) float64 { return f.repairs[i].Seconds() / s.period.Seconds() })
	}
	row("Peak resident memory, MB", "%.0f", func(f figures) float64 { return f.residentMB })
	row("Restarted: writes to the cloud", "%.0f", func(f figures) float64 { return float64(f.restartWrites) })
	row("Restarted: peak resident memory, MB", "%.0f", func(f figures) float64 { return f.restartMB })
	return flush()
}

func judge(s settings, few, many figures) error {
	var misses []error
	if many.CostsMoreThan(few.Idle) {
		misses = append(misses, fmt.Errorf("%v cost more idle requests than %v", many.size, few.size))
	}
	for _, f := range []figures{few, many} {
		if f.CloudWrites+f.KubeWrites+f.restartWrites > 0 {
			misses = append(misses, fmt.Errorf("with %v, the controller wrote when nothing had changed", f.size))
		}
		for i, d := range drifts {
			if f.repairs[i] > maxRepairPeriods*s.period {
				misses = append(misses, fmt.Errorf("with %v, the repair of %s took over %d periods", f.size, d.what, maxRepairPeriods))
			}
		}
		if max(f.residentMB, f.restartMB) >= maxResidentMB {
			misses = append(misses, fmt.Errorf("with %v, resident memory reached %d MB", f.size, maxResidentMB))
		}
	}
	return errors.Join(misses...)
}
