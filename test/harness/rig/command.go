package rig

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"text/tabwriter"
)

// Main runs a command that uses a rig. A signal ends the context, so that the rig is removed. An error ends the process.
func Main(run func(context.Context) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// Table prints figures, with a column for each run. Nothing appears until flush is called.
func Table[F any](runs ...F) (row func(name, format string, value func(F) float64), flush func() error) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	return func(name, format string, value func(F) float64) {
		fmt.Fprint(table, name)
		for _, f := range runs {
			fmt.Fprintf(table, "\t"+format, value(f))
		}
		fmt.Fprintln(table)
	}, table.Flush
}
