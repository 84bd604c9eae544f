package vsphere

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/sandbox/vcenter"
	"plumb.dev/plumb/test/harness/vspheretest"
)

// stages are what is laid over a machine's first spec, in the order of its life. The last is deleted.
var stages = []struct{ name, fields string }{
	{"create", ""},
	{"update", "numCPUs: 4, dataDisks: [{name: etcd, sizeGiB: 2}, {name: logs, sizeGiB: 1}], customVMXKeys: {new: b}, tagIDs: [], folder: team"},
	{"replace", "data: '#cloud-config'"},
	{"delete", ""},
}

// life is a site whose tasks take time, with a VM of someone else's and a peer of the machine's.
type life struct {
	*site
	tag string
}

func newLife(t *testing.T) life {
	v := vspheretest.NewWith(t, vcenter.Options{Transition: 15 * time.Millisecond})
	s := &site{t, v, v.Connect(), engine.Timing{PollInterval: 10 * time.Millisecond, ResyncPeriod: time.Second}}
	s.AddFolder("team")
	s.Clone("theirs")
	s.apply(s.declare("peer", "antiAffinityGroup: front"))
	return life{s, s.newTag("ours")}
}

func (l life) root(stage int) engine.Root {
	first := fmt.Sprintf("antiAffinityGroup: front, dataDisks: [{name: etcd, sizeGiB: 1}], customVMXKeys: {old: a}, tagIDs: [%q]", l.tag)
	root := l.declare(web, first, stages[stage].fields)
	if stages[stage].name == "delete" {
		return deleted(root)
	}
	return root
}

// dump is equal for two vCenters that differ only in what vCenter chooses.
func (l life) dump() (lines []string) {
	for _, name := range l.VMNames() {
		vm := l.Properties(name)
		lines = append(lines, fmt.Sprint(name, " in ", l.NameOf(*vm.Parent), " ", vm.Runtime.PowerState, " ", vm.Config.Hardware.NumCPU, sizes(vm), networks(vm),
			len(l.tagsOf(name)), slices.Sorted(maps.Keys(extraConfig(vm)))))
	}
	return append(lines, fmt.Sprint(l.rules()))
}

// attempt is one process, with a session of its own, that has consent to all that it shows.
func (l life) attempt(ctx context.Context, root engine.Root) {
	s := l.in(l.T)
	s.session = l.Connect()
	loop := s.loop(root)
	if shown, err := loop.Preview(ctx); err == nil {
		root.Consent = engine.Reviewed(shown.Changes, engine.Approval{All: true})
		loop.Set(root)
		_, _ = loop.Settle(ctx, func(*engine.Plan) {}) // what it leaves is for the caller to judge
	}
}

// crash lets nothing through after the nth write, not even its answer, and reports whether there were so many.
func (l life) crash(root engine.Root, nth int) bool {
	ctx, kill := context.WithCancel(l.deadline())
	defer kill()
	var mu sync.Mutex
	defer l.Fail("", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		if vspheretest.IsWrite(r) {
			nth--
			if nth == 0 {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
		}
		dead := nth <= 0
		mu.Unlock()
		if dead {
			kill()
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	})()
	l.attempt(ctx, root)
	mu.Lock()
	defer mu.Unlock()
	return nth <= 0
}

func TestACrashAtEveryInstant(t *testing.T) {
	t.Parallel()
	last := len(stages) - 1
	for i, stage := range stages {
		t.Run(stage.name, func(t *testing.T) {
			t.Parallel()
			begin := func(t *testing.T) (l life, empty []string) {
				l = newLife(t)
				empty = l.dump()
				if i > 0 {
					l.apply(l.root(0))
				}
				return l, empty
			}
			clean, _ := begin(t)
			clean.ResetCalls()
			clean.apply(clean.root(i))
			writes, undisturbed := 0, clean.dump()
			for _, count := range clean.Writes() {
				writes += count
			}
			t.Logf("%d writes", writes)

			// A machine's writes go one at a time, so the instant before each is the one after the last.
			for nth := 1; nth <= writes; nth++ {
				for _, sequel := range slices.Compact([]int{i, last}) {
					t.Run(fmt.Sprintf("after write %d, then %s", nth, stages[sequel].name), func(t *testing.T) {
						t.Parallel()
						l, want := begin(t)
						if sequel != last {
							want = undisturbed
						}
						if !l.crash(l.root(i), nth) {
							t.Error("the run had fewer writes this time")
						}
						l.attempt(l.deadline(), l.root(sequel))
						l.equal("the vCenter", l.dump(), want)
					})
				}
			}
		})
	}
}

// oneInFive never fails three calls in a row, so that a test does not fail by bad luck alone.
func oneInFive(v *vspheretest.VCenter, seed uint64) vspheretest.Failure {
	failures := []vspheretest.Failure{
		vspheretest.LoseAnswer, vspheretest.Status(http.StatusServiceUnavailable), vspheretest.Status(http.StatusTooManyRequests),
		vspheretest.Status(http.StatusBadGateway),
		func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			v.ExpireSessions()
			next.ServeHTTP(w, r)
		},
	}
	var mu sync.Mutex
	random, respite := rand.New(rand.NewPCG(seed, 0)), 0
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		failure, unlucky := failures[random.IntN(len(failures))], respite <= 0 && random.IntN(3) == 0
		respite--
		if unlucky {
			respite = 2
		}
		mu.Unlock()
		if unlucky {
			failure(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func TestAControllerConvergesThoughOneCallInFiveFails(t *testing.T) {
	t.Parallel()
	clean := newLife(t)
	var dumps [][]string
	for i := range stages {
		clean.apply(clean.root(i))
		dumps = append(dumps, clean.dump())
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			l := newLife(t)
			restore, c := l.Fail("", oneInFive(l.VCenter, seed)), l.run()
			defer restore()
			for i, stage := range stages {
				root := l.root(i)
				root.Consent, root.Generation = anything, int64(i+1)
				c.Set(root)
				var r engine.Report
				for deadline := time.Now().Add(6 * waitLimit); r.Generation != root.Generation || !r.Settled(); time.Sleep(10 * time.Millisecond) {
					r, _ = c.report(web)
					if time.Now().After(deadline) {
						t.Fatalf("%s never settled: %s", stage.name, describe(r.Changes))
					}
				}
				l.equal("the vCenter after "+stage.name, l.dump(), dumps[i])
			}
		})
	}
}

func TestTwoAppliesAtOnceCreateOneVM(t *testing.T) {
	t.Parallel()
	clean := newLife(t)
	clean.apply(clean.root(0))
	for round := range 4 {
		l := newLife(t)
		var both sync.WaitGroup
		for i := range 2 {
			both.Go(func() {
				time.Sleep(time.Duration(i*round*round) * 5 * time.Millisecond)
				l.attempt(l.deadline(), l.root(0))
			})
		}
		both.Wait()
		l.apply(l.root(0))
		l.equal("the vCenter", strings.Join(l.dump(), "\n"), strings.Join(clean.dump(), "\n"))
	}
}
