// Command operator measures plumb-controller with few objects and with many, and fails if it misses a bound.
// It needs Linux, whose /proc gives the peak of resident memory.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"text/tabwriter"
	"time"
)

const (
	maxRepairPeriods = 2
	maxResidentMB    = 150
)

type settings struct {
	program     string
	objects     int
	period      time.Duration
	idlePeriods int
}

func main() {
	var s settings
	flag.StringVar(&s.program, "program", "bin/plumb-controller", "the program to measure")
	flag.IntVar(&s.objects, "objects", 2000, fmt.Sprintf("the objects in the large run, a multiple of %d", stackSize))
	flag.DurationVar(&s.period, "period", 5*time.Second, "the operator's --resync-period")
	flag.IntVar(&s.idlePeriods, "idle-periods", 6, "how many periods to watch the idle operator for")
	flag.Parse()
	if err := run(s); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(s settings) error {
	if s.objects < stackSize || s.objects%stackSize != 0 || s.idlePeriods < 1 {
		return fmt.Errorf("-objects must be a multiple of %d, and -idle-periods at least 1", stackSize)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	few, err := measure(ctx, s, stackSize)
	if err != nil {
		return err
	}
	many, err := measure(ctx, s, s.objects)
	if err != nil {
		return err
	}
	return errors.Join(report(s, few, many), judge(s, few, many))
}

func report(s settings, few, many figures) error {
	minutes := (time.Duration(s.idlePeriods) * s.period).Minutes()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	row := func(name, format string, value func(figures) float64) {
		fmt.Fprintf(table, "%s\t"+format+"\t"+format+"\n", name, value(few), value(many))
	}
	row("Objects", "%.0f", func(f figures) float64 { return float64(f.objects) })
	row("Seconds until all are Ready", "%.0f", func(f figures) float64 { return f.ready.Seconds() })
	row("Idle: cloud requests a minute", "%.0f", func(f figures) float64 { return float64(f.Requests) / minutes })
	row("Idle: further pages a minute", "%.0f", func(f figures) float64 { return float64(f.Pages) / minutes })
	row("Idle: distinct requests", "%.0f", func(f figures) float64 { return float64(f.Distinct) })
	row("Idle: writes to the cloud", "%.0f", func(f figures) float64 { return float64(f.CloudWrites) })
	row("Idle: writes to the API server", "%.0f", func(f figures) float64 { return float64(f.KubeWrites) })
	row("Slowest repair of drift, in periods", "%.2f", func(f figures) float64 { return f.repair.Seconds() / s.period.Seconds() })
	row("Peak resident memory, MB", "%.0f", func(f figures) float64 { return f.residentMB })
	return table.Flush()
}

func judge(s settings, few, many figures) error {
	var misses []error
	if many.CostsMoreThan(few.Idle) {
		misses = append(misses, fmt.Errorf("%d idle objects cost more requests than %d", many.objects, few.objects))
	}
	for _, f := range []figures{few, many} {
		if f.CloudWrites+f.KubeWrites > 0 {
			misses = append(misses, fmt.Errorf("with %d objects, the idle operator wrote", f.objects))
		}
		if f.repair > maxRepairPeriods*s.period {
			misses = append(misses, fmt.Errorf("with %d objects, a repair took over %d periods", f.objects, maxRepairPeriods))
		}
		if f.residentMB >= maxResidentMB {
			misses = append(misses, fmt.Errorf("with %d objects, resident memory reached %d MB", f.objects, maxResidentMB))
		}
	}
	return errors.Join(misses...)
}
