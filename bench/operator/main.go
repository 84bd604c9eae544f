// Command operator measures plumb-controller with few objects and with many, and fails if it misses a bound.
// It needs Linux, whose /proc gives the peak of resident memory.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"time"

	"plumb.dev/plumb/bench/workload"
	"plumb.dev/plumb/test/harness/rig"
)

const (
	maxRepairPeriods = 2
	maxRestart       = 30 * time.Second
	maxIdleCPU       = 0.05
	// maxRequestsOnW is for one period: 20 a minute by default, and 60 at a period of 10 s.
	maxRequestsOnW = 10
)

func maxResidentMB(objects int) float64 {
	if objects <= 2000 {
		return 150
	}
	return 400
}

type settings struct {
	program     string
	period      time.Duration
	idlePeriods int
}

func main() {
	var s settings
	flag.StringVar(&s.program, "program", "bin/plumb-controller", "the program to measure")
	sizes := flag.String("objects", "20,W,10000", fmt.Sprintf("the size of each run: a multiple of %d, or W for the workload of make bench", stackSize))
	flag.DurationVar(&s.period, "period", 30*time.Second, "the operator's --resync-period")
	flag.IntVar(&s.idlePeriods, "idle-periods", 6, "how many periods to watch the idle operator for")
	flag.Parse()
	rig.Main(func(ctx context.Context) error { return run(ctx, s, strings.Split(*sizes, ",")) })
}

func run(ctx context.Context, s settings, sizes []string) error {
	var runs []figures
	for _, size := range sizes {
		manifests, ports := workload.W.Manifests(credentials), []string{"p0", "p1", "p2"}
		if objects, _ := strconv.Atoi(size); objects > 0 && objects%stackSize == 0 {
			manifests, ports = stacks(objects)
		} else if size != "W" {
			return fmt.Errorf("%q is neither W nor a multiple of %d", size, stackSize)
		}
		f, err := measure(ctx, s, manifests, ports)
		if err != nil {
			return err
		}
		f.size = size
		runs = append(runs, f)
	}
	return errors.Join(report(s, runs), judge(s, runs))
}

func (s settings) window() time.Duration { return time.Duration(s.idlePeriods) * s.period }

func report(s settings, runs []figures) error {
	minutes := s.window().Minutes()
	row, flush := rig.Table(runs...)
	row("Objects", "%.0f", func(f figures) float64 { return float64(f.objects) })
	row("Seconds until all are Ready", "%.0f", func(f figures) float64 { return f.ready.Seconds() })
	row("Idle: cloud requests a minute", "%.0f", func(f figures) float64 { return float64(f.Requests) / minutes })
	row("Idle: further pages a minute", "%.0f", func(f figures) float64 { return float64(f.Pages) / minutes })
	row("Idle: MB read a minute", "%.2f", func(f figures) float64 { return float64(f.Bytes) / 1e6 / minutes })
	row("Idle: per cent of a core", "%.1f", func(f figures) float64 { return 100 * f.CPU.Seconds() / s.window().Seconds() })
	row("Idle: distinct requests", "%.0f", func(f figures) float64 { return float64(f.Distinct) })
	row("Idle: writes to the cloud", "%.0f", func(f figures) float64 { return float64(f.CloudWrites) })
	row("Idle: writes to the API server", "%.0f", func(f figures) float64 { return float64(f.KubeWrites) })
	row("Slowest repair of drift, in periods", "%.2f", func(f figures) float64 { return f.repair.Seconds() / s.period.Seconds() })
	row("Peak resident memory, MB", "%.0f", func(f figures) float64 { return f.residentMB })
	row("Restarted: seconds until a port is repaired", "%.1f", func(f figures) float64 { return f.restart.Seconds() })
	row("Restarted: writes to the cloud", "%.0f", func(f figures) float64 { return float64(f.restartCloudWrites) })
	row("Restarted: writes to the API server", "%.0f", func(f figures) float64 { return float64(f.restartAPIWrites) })
	return flush()
}

func judge(s settings, runs []figures) error {
	var misses []error
	for _, f := range runs {
		for miss, missed := range map[string]bool{
			"idling cost more requests than in the first run": f.CostsMoreThan(runs[0].Idle),
			"the idle operator wrote":                         f.CloudWrites+f.KubeWrites > 0,
			"idling took too much CPU time":                   f.CPU.Seconds() > maxIdleCPU*s.window().Seconds(),
			"a repair took too long":                          f.repair > maxRepairPeriods*s.period,
			"it took too much memory":                         f.residentMB >= maxResidentMB(f.objects),
			"a restart took too long":                         f.restart > maxRestart,
			"a restart wrote":                                 f.restartCloudWrites+f.restartAPIWrites > 0,
			"idling on W cost too many requests":              f.size == "W" && f.Requests > maxRequestsOnW*s.idlePeriods,
		} {
			if missed {
				misses = append(misses, fmt.Errorf("with %d objects, %s", f.objects, miss))
			}
		}
	}
	return errors.Join(misses...)
}
