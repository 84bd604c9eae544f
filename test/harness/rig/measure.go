package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// Idle is what the program does while nothing changes.
type Idle struct {
	// Requests leaves out the Pages after the first. Distinct is how many of them differ.
	Requests, Distinct, Pages int
	CloudWrites, KubeWrites   int
	// Bytes is what the cloud sent, uncompressed, and CPU the program's own time.
	Bytes int
	CPU   time.Duration
}

// CostsMoreThan compares two windows of one length. With jitter, either may hold one round of lists more.
func (i Idle) CostsMoreThan(other Idle) bool {
	return i.Requests > other.Requests+other.Distinct || i.Distinct > other.Distinct
}

// WatchIdle waits until writes have ceased, and then counts for some periods. The sandbox must record its requests.
func (r *Rig) WatchIdle(ctx context.Context, period time.Duration, periods int) (idle Idle, err error) {
	before, err := r.awaitQuiet(ctx, period)
	if err != nil {
		return idle, err
	}
	r.Cloud.ResetRequests()
	first, err := r.cpuTime()
	if err = cmp.Or(err, sleep(ctx, time.Duration(periods)*period)); err != nil {
		return idle, err
	}
	last, err := r.cpuTime()
	idle.CPU = last - first
	if err != nil {
		return idle, err
	}
	distinct := map[string]bool{}
	for _, request := range r.Cloud.Requests() {
		idle.Bytes += request.ReplyBytes
		if request.IsWrite() {
			idle.CloudWrites++
		}
		if query, err := url.ParseQuery(request.Query); err == nil && query.Has("marker") {
			idle.Pages++
		} else {
			idle.Requests++
			distinct[request.Path+"?"+request.Query] = true
		}
	}
	after, err := r.KubeWrites(ctx)
	idle.Distinct, idle.KubeWrites = len(distinct), after-before
	return idle, err
}

// awaitQuiet lets the last writes be made, for a few periods at most, and returns the count of those to the API server.
func (r *Rig) awaitQuiet(ctx context.Context, period time.Duration) (int, error) {
	count, err := r.KubeWrites(ctx)
	for tries, quiet := 0, false; err == nil && !quiet && tries < 12; tries++ {
		r.Cloud.ResetRequests()
		err = sleep(ctx, period)
		if err == nil {
			last := count
			count, err = r.KubeWrites(ctx)
			quiet = count == last && !slices.ContainsFunc(r.Cloud.Requests(), sandbox.Request.IsWrite)
		}
	}
	return count, err
}

// writeCounter matches the API server's own counts of writes to all that the program may write to, except for its Lease.
var writeCounter = regexp.MustCompile(`(?m)^apiserver_request_total\{.*(?:plumb\.dev"|resource="(?:events|secrets|services|nodes)").*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\S+)$`)

// KubeWrites returns how many writes the API server has taken so far.
func (r *Rig) KubeWrites(ctx context.Context) (int, error) {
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

// PeakResidentMB is the most memory that the program has held so far. It needs Linux.
func (r *Rig) PeakResidentMB() (float64, error) { return PeakResidentMB(r.program.Pid) }

// PeakResidentMB is the same for any process that is still running.
func PeakResidentMB(pid int) (float64, error) {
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

func (r *Rig) cpuTime() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.program.Pid))
	if err != nil {
		return 0, err
	}
	// After the name come the state and ten other fields, and then the user and the system time in hundredths of a second.
	var user, system int64
	_, rest, _ := strings.Cut(string(stat), ") ")
	_, err = fmt.Sscan(strings.Join(strings.Fields(rest)[11:], " "), &user, &system)
	return time.Duration(user+system) * 10 * time.Millisecond, err
}

// Until waits for a condition.
func Until(ctx context.Context, holds func() (bool, error)) error {
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) { return holds() })
}

// Await is Until for a condition that cannot fail.
func Await(ctx context.Context, holds func() bool) error {
	return Until(ctx, func() (bool, error) { return holds(), nil })
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
