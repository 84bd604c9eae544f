package services

import (
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm/heartbeat"
	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// finalizer is the one of Kubernetes' own Service controller, so that either can take over from the other.
const finalizer = "service.kubernetes.io/load-balancer-cleanup"

// tracked is one Service and its progress.
type tracked struct {
	host.Tracker
	service *corev1.Service
	// written is the latest patch that was answered. Sending it again would change nothing. It is the writers' alone.
	written string
	// edits counts the changes to what the Service asks for.
	edits int
	// goneAt is when the Service left Kubernetes, or stopped being this controller's.
	goneAt time.Time

	// expansion is the latest, and submitted the one that the loop has. report is about an earlier one until reported.
	expansion, submitted *loadbalancer.Expansion
	report               *summary
	reported             bool
	// notServed says why there is no root.
	notServed error
	held      heartbeat.Hold

	// generation rises whenever asked changes. It covers more than the Service's spec, so metadata.generation will not do.
	asked      request
	generation int64
	// announced says that there has been an Event about the start of the current work.
	announced bool
	warned    host.Notices[loadbalancer.Warning]
	// lastWrite keeps the same write to many ports from getting an Event for each.
	lastWrite string
}

// request is all that people can change about a Service's resources. It is only compared.
type request struct {
	edits   int
	members *loadbalancer.Nodes
	config  *cloudconfig.CloudConf
}

func track(s *corev1.Service, options *host.Settings) *tracked {
	t := &tracked{service: s}
	// Kubernetes keeps an Event for an hour.
	t.warned.RepeatAfter = 20 * time.Minute
	if t.hasFinalizer() && !loadbalancer.NeedsCleanup(s) && len(s.Status.LoadBalancer.Ingress) == 0 {
		t.AwaitEarlierProcess(options)
	}
	return t
}

func (t *tracked) update(s *corev1.Service) {
	asks := func(s *corev1.Service) map[string]string {
		annotations := maps.Clone(s.Annotations)
		maps.DeleteFunc(annotations, func(name, _ string) bool {
			return name == loadbalancer.AnnotationID || name == loadbalancer.AnnotationAddress || name == api.AnnotationPaused
		})
		return annotations
	}
	if s != t.service && (!maps.Equal(asks(s), asks(t.service)) || !reflect.DeepEqual(s.Spec, t.service.Spec) || loadbalancer.NeedsCleanup(s) != loadbalancer.NeedsCleanup(t.service)) {
		t.edits++
		t.announced = false
	}
	t.service, t.goneAt = s, time.Time{}
}

// linger reports whether to keep the root of a Service that has gone: until all is deleted,
// and a little longer in case a write for it was still under way.
func (t *tracked) linger(period time.Duration) bool {
	if t.goneAt.IsZero() {
		t.goneAt = time.Now()
	}
	return !t.paused() && (!t.cleanedUp() || time.Since(t.goneAt) < 2*period)
}

func (t *tracked) paused() bool { return object.SettingsOf(t.service).Paused }

func (t *tracked) hasFinalizer() bool { return slices.Contains(t.service.Finalizers, finalizer) }

func (t *tracked) settled() bool {
	return t.report != nil && t.reported && t.report.settled
}

// cleanedUp reports whether the cloud has nothing left of a Service that needs cleanup.
func (t *tracked) cleanedUp() bool {
	return loadbalancer.NeedsCleanup(t.service) && t.settled() && t.submitted.Root.Intent == engine.Deleted
}

// summary is what a report says of the Service itself. A port or a group that it shares can be failing because of another Service.
type summary struct {
	settled  bool
	problems []string
}

func summarize(report engine.Report) *summary {
	s := &summary{settled: true}
	var causes, effects []string
	for _, c := range report.Changes {
		if c.Status == engine.Settled || !concerns(c, report.Root) {
			continue
		}
		s.settled = false
		switch {
		// What is held without a risk only waits for its turn.
		case c.Status.Progressing(), c.Status == engine.Held && c.Risk == "":
		case c.Status == engine.Blocked:
			effects = append(effects, problem(c))
		default:
			causes = append(causes, problem(c))
		}
	}
	if len(causes) == 0 {
		causes = effects
	}
	s.problems = causes[:min(len(causes), maxProblems)]
	return s
}

// maxProblems keeps a problem with every Node's port from burying the Service in Events.
const maxProblems = 3

func concerns(c *engine.Change, root engine.Key) bool {
	if c.Root == root || c.OutOfDate || (c.Observed != nil && c.Observed.Phase != engine.Ready) {
		return true
	}
	return slices.ContainsFunc(c.Diffs, func(d engine.Diff) bool {
		return d.Field == engine.MarkField || slices.ContainsFunc(d.Entries, func(e engine.EntryChange) bool { return e.Root == root })
	})
}

func problem(c *engine.Change) string {
	switch {
	case c.Observed != nil:
		return c.Key.Kind + " " + c.Observed.ID + ": " + c.Reason
	case c.Status == engine.Held:
		return c.Key.Kind + ": " + c.Reason + "; to create it again, annotate the Service with " + api.AnnotationAllowDisruption + "=true"
	default:
		return c.Key.Kind + ": " + c.Reason
	}
}
