// Plumb keeps OpenStack and vSphere infrastructure equal to what its manifests declare.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"plumb.dev/plumb/internal/cli"
)

func main() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop. With the handler gone, a second ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], cli.IO{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}))
}
