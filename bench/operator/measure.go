package main

import (
	"context"
	"log"
	"time"

	"plumb.dev/plumb/internal/sandbox"
	"plumb.dev/plumb/test/rig"
)

// figures are what one run measures.
type figures struct {
	objects int
	ready   time.Duration
	rig.Idle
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
		if f.Idle, err = r.WatchIdle(ctx, s.period, s.idlePeriods); err != nil {
			return err
		}
		log.Printf("%d objects: causing drift", objects)
		if f.repair, err = slowestRepair(ctx, r, objects/stackSize); err != nil {
			return err
		}
		f.residentMB, err = r.PeakResidentMB()
		return err
	})
	return f, err
}
