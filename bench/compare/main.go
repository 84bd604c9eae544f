// Command compare times Plumb, OpenTofu and a bare client on one workload, side by side, and fails if Plumb misses a bound.
// It runs on the lab with PLUMB_TEST_CLOUD=lab, and otherwise on the sandbox, where only the counts mean anything.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"plumb.dev/plumb/bench/workload"
	"plumb.dev/plumb/test/harness/cloudtest"
)

type step string

const create, noChanges, thirdGroup, remove step = "create", "no changes", "third group", "delete"

var steps = []step{create, noChanges, thirdGroup, remove}

type settings struct {
	plumb, tofu, providers string
	only, chart            string
	rounds                 int
	trace                  bool
}

func main() {
	var s settings
	flag.StringVar(&s.plumb, "plumb", "bin/plumb", "the program to measure")
	flag.StringVar(&s.tofu, "tofu", "tofu", "OpenTofu's program")
	flag.StringVar(&s.providers, "providers", "", "the `folder` that holds terraform-provider-openstack")
	flag.StringVar(&s.only, "only", "", "run only the contenders named in this `list`")
	flag.StringVar(&s.chart, "chart", "", "draw the medians in this SVG `file`")
	flag.IntVar(&s.rounds, "rounds", 3, "how often each contender does each step")
	flag.BoolVar(&s.trace, "trace", false, "say for each step where the requests and their time went")
	bare := flag.String("bare", "", "be the bare client, for this `step`")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *bare != "" {
		err = runBare(ctx, step(*bare))
	} else {
		err = cloudtest.Outside(func(t cloudtest.T) error { return compare(ctx, t, s) })
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context, t cloudtest.T, s settings) error {
	dir, err := os.MkdirTemp("", "plumb-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cloud := cloudtest.New(t, cloudtest.Member)
	cloud.DefaultGroup() // Neutron creates it on first use, which the first contender should not pay for.
	if err := os.WriteFile(filepath.Join(dir, "clouds.yaml"), cloud.CloudsYAML(), 0o600); err != nil {
		return err
	}
	all, err := contenders(dir, s)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(c contender) bool { return !strings.Contains(cmp.Or(s.only, c.name), c.name) })

	found := results{}
	for round := range s.rounds {
		// Each goes first once, since the cloud's tables grow with the rows that were deleted.
		first := round % len(all)
		for _, c := range slices.Concat(all[first:], all[:first]) {
			for _, st := range steps {
				tracer := trace(cloud.Proxy)
				cmd := c.command(ctx, st)
				cmd.Dir, cmd.Env = dir, append(cmd.Env, "HOME="+dir, "OS_CLIENT_CONFIG_FILE="+filepath.Join(dir, "clouds.yaml"), "OS_CLOUD=test")
				began := time.Now()
				if out, err := cmd.CombinedOutput(); err != nil {
					return fmt.Errorf("%s, %s: %w\n%s", c.name, st, err, out[max(0, len(out)-4096):])
				}
				one := sample{time.Since(began), len(cloud.Proxy.Drain())}
				found[cell{c.name, st}] = append(found[cell{c.name, st}], one)
				log.Printf("round %d, %s, %s: %.2f s, %d requests", round+1, c.name, st, one.took.Seconds(), one.requests)
				if s.trace {
					tracer.print(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime())
				}
				if err := verify(cloud, st); err != nil {
					return fmt.Errorf("%s, after %s: %w", c.name, st, err)
				}
			}
		}
	}
	return found.report(all, s.chart)
}

// verify holds every contender to the same result, and lets the cloud come to rest before the next step is timed.
func verify(cloud *cloudtest.Cloud, done step) error {
	w := workload.W
	w.ThirdGroup = done == thirdGroup
	want := fmt.Sprint(1, workload.Groups, workload.Groups*workload.Rules, w.Ports*len(w.GroupsOf(0)), w.Servers, w.Servers)
	if done == remove {
		w.Servers, want = 0, fmt.Sprint(0, 0, 0, 0, 0, 0)
	}
	count := func(kind cloudtest.Kind, path, value string) (n int) {
		for _, r := range cloud.List(kind) {
			n += len(slices.DeleteFunc(r.Texts(path), func(text string) bool { return text != cmp.Or(value, text) }))
		}
		return n
	}
	got := fmt.Sprint(count(cloudtest.Network, "id", ""), count(cloudtest.SecurityGroup, "id", ""), count(cloudtest.SecurityGroup, "security_group_rules.id", ""),
		count(cloudtest.Port, "security_groups", ""), count(cloudtest.Server, "id", ""), count(cloudtest.Server, "status", "ACTIVE"))
	if got != want {
		return fmt.Errorf("networks, groups, rules, groups on ports, servers and running servers are %s, not %s", got, want)
	}
	cloud.Eventually("the servers' ports are ACTIVE", func() bool { return count(cloudtest.Port, "status", "ACTIVE") == w.Servers })
	return nil
}

const plumb, openTofu, bareClient = "Plumb", "OpenTofu", "Bare client"

// A contender does each step as one process, at its defaults.
type contender struct {
	name    string
	command func(context.Context, step) *exec.Cmd
}

//go:embed w.tf
var configuration string

// contenders also writes into dir what they need.
func contenders(dir string, s settings) ([]contender, error) {
	self, err := os.Executable()
	program, pathErr := filepath.Abs(s.plumb)
	third := workload.W
	third.ThirdGroup = true
	err = errors.Join(err, pathErr)
	for name, text := range map[string]string{
		"two.yaml": workload.W.Manifests(""), "three.yaml": third.Manifests(""), "w.tf": configuration,
		".tofurc": fmt.Sprintf("provider_installation {\n  dev_overrides { \"terraform-provider-openstack/openstack\" = %q }\n}\n", s.providers),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return []contender{
		{plumb, func(ctx context.Context, st step) *exec.Cmd {
			return exec.CommandContext(ctx, program, append(map[step][]string{
				create:     {"apply", "--yes", "-f", "two.yaml"},
				noChanges:  {"plan", "--detailed-exitcode", "-f", "two.yaml"},
				thirdGroup: {"apply", "--yes", "-f", "three.yaml"},
				remove:     {"delete", "--yes", "-f", "three.yaml"},
			}[st], "--owner", "bench")...)
		}},
		{openTofu, func(ctx context.Context, st step) *exec.Cmd {
			return exec.CommandContext(ctx, s.tofu, map[step][]string{
				create:     {"apply", "-auto-approve", "-var", "groups_per_port=2"},
				noChanges:  {"plan", "-detailed-exitcode", "-var", "groups_per_port=2"},
				thirdGroup: {"apply", "-auto-approve", "-var", "groups_per_port=3"},
				remove:     {"destroy", "-auto-approve", "-var", "groups_per_port=3"},
			}[st]...)
		}},
		{bareClient, func(ctx context.Context, st step) *exec.Cmd {
			return exec.CommandContext(ctx, self, "-bare", string(st))
		}},
	}, err
}
