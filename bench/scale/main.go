// Command scale measures the plumb program against a distant sandbox and a full one, and fails if it misses a bound.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"plumb.dev/plumb/bench/workload"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/rig"
)

var program = flag.String("plumb", "bin/plumb", "the program to measure")

func main() {
	flag.Parse()
	if err := errors.Join(start(), latency(10, "8"), latency(200, "256"), growth()); err != nil {
		log.Fatal(err)
	}
}

// cost is what one run of the program took.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

func run(env []string, args ...string) (cost, error) {
	cmd, began := exec.Command(*program, args...), time.Now()
	var out bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = env, &out, &out
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	// The kernel's own account of a child's peak includes its parent's memory, and that is the whole sandbox.
	var peakMB float64
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for now, err := rig.PeakResidentMB(cmd.Process.Pid); err == nil; now, err = rig.PeakResidentMB(cmd.Process.Pid) {
			peakMB = now
			time.Sleep(5 * time.Millisecond)
		}
	})
	err := cmd.Wait()
	wall := time.Since(began)
	watcher.Wait()
	if err != nil {
		return cost{}, fmt.Errorf("plumb %s: %w\n%s", args[0], err, out.Bytes()[max(0, out.Len()-2048):])
	}
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMB}, nil
}

// median returns the run whose time on the clock is the middle one.
func median(runs int, once func() (cost, error)) (cost, error) {
	costs := make([]cost, runs)
	for i := range costs {
		var err error
		if costs[i], err = once(); err != nil {
			return cost{}, err
		}
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[runs/2], nil
}

// within prints a figure, and fails if it is past its bound.
func within(what string, got, bound float64) error {
	fmt.Printf("| %s | %.3g | %v |\n", what, got, bound)
	if got > bound {
		return fmt.Errorf("%s is past its bound", what)
	}
	return nil
}

// onSandbox gives use a way to run commands on a workload's manifests, against a new sandbox.
func onSandbox(options sandbox.Options, w workload.Workload, use func(plumb func(...string) (cost, error)) error) error {
	cloud, err := sandbox.Start(options)
	if err != nil {
		return err
	}
	defer cloud.Close()
	dir, err := os.MkdirTemp("", "plumb-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	clouds, stack := filepath.Join(dir, "clouds.yaml"), filepath.Join(dir, "stack.yaml")
	if err := errors.Join(os.WriteFile(clouds, cloud.CloudsYAML(), 0o600), os.WriteFile(stack, []byte(w.Manifests("")), 0o600)); err != nil {
		return err
	}
	env := []string{"OS_CLIENT_CONFIG_FILE=" + clouds, "OS_CLOUD=sandbox", "PLUMB_OWNER=bench", "PLUMB_PACE=" + step.String()}
	return use(func(args ...string) (cost, error) { return run(env, append(args, "-f", stack, "--cloud-qps", "0")...) })
}

func start() error {
	c, err := median(21, func() (cost, error) { return run(nil, "version") })
	return errors.Join(err, within("plumb version, ms", c.wall.Seconds()*1000, 50))
}

const (
	// step is the delay of each request, the length of each of the cloud's transitions, and Plumb's pace.
	step = 100 * time.Millisecond
	// chain counts the steps that can only follow one another: the login and the lists; a create and a list
	// for each of network, subnet, port and server; and for the server and then its port, a transition and a read.
	chain = 2 + 4*2 + 2*2
)

func latency(servers int, concurrency string) error {
	c, err := median(3, func() (c cost, err error) {
		w := workload.Workload{Ports: servers, Servers: servers, CIDR: workload.W.CIDR}
		err = onSandbox(sandbox.Options{Latency: step, Transition: step}, w, func(plumb func(...string) (cost, error)) (err error) {
			c, err = plumb("apply", "--yes", "--concurrency", concurrency)
			return err
		})
		return c, err
	})
	return errors.Join(err, within(fmt.Sprintf("Creating %d servers, in lengths of the longest chain", servers), c.wall.Seconds()/(chain*step).Seconds(), 1.5))
}

func growth() error {
	var plans []cost
	for _, resources := range []int{1000, 10_000} {
		w := workload.Workload{Ports: resources*9/10 - 2 - workload.Groups, Servers: resources / 10, CIDR: "10.20.0.0/16"}
		err := onSandbox(sandbox.Options{}, w, func(plumb func(...string) (cost, error)) error {
			applied, err := plumb("apply", "--yes", "--concurrency", "64")
			if err != nil {
				return err
			}
			plan, err := median(3, func() (cost, error) { return plumb("plan", "--detailed-exitcode") })
			log.Printf("%d resources: apply %+v, plan %+v", resources, applied, plan)
			plans = append(plans, plan)
			return err
		})
		if err != nil {
			return err
		}
	}
	small, large := plans[0], plans[1]
	return errors.Join(
		within("A plan of 10,000 resources against 1,000: time", large.wall.Seconds()/small.wall.Seconds(), 12),
		within("The same: memory", large.peakMB/small.peakMB, 12),
		within("A plan of 10,000: Plumb's own CPU, s", large.cpu.Seconds(), 3),
		within("The same: peak resident memory, MB", large.peakMB, 300))
}
