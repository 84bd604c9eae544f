package loadbalancer

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/text/spelling"
)

// settings are the config's, overlaid with a Service's annotations.
type settings struct {
	cloudconfig.LoadBalancer
	// Which of these and the config's own Placement counts differs from key to key.
	annotated, ofClass cloudconfig.Placement

	id, lastAddress, class, portID, hostname string
	internal, ipv6, keepFloatingIP           bool
	sourceRanges                             []string
	// unreadable names the annotations that restrict access, and are misspelt or have a value that cannot be read.
	unreadable []string

	proxyProtocol   string
	forwardedFor    bool
	connectionLimit int
	timeouts        timeouts
	monitor         api.Monitor

	balancerTags, listenerTags, poolTags []string
}

// timeouts are in milliseconds.
type timeouts struct{ clientData, memberData, memberConnect, tcpInspect int }

var defaultTimeouts = timeouts{clientData: 50000, memberData: 50000, memberConnect: 5000}

// readSettings warns of an annotation that it cannot read, and goes on with the default.
func (r *recipe) readSettings() {
	config := r.Config.LoadBalancer
	r.settings = settings{
		LoadBalancer: config, internal: config.Internal, connectionLimit: -1, timeouts: defaultTimeouts,
		ipv6: len(r.service.Spec.IPFamilies) > 0 && r.service.Spec.IPFamilies[0] == corev1.IPv6Protocol,
		monitor: api.Monitor{
			Delay: int(config.MonitorDelay.Seconds()), Timeout: int(config.MonitorTimeout.Seconds()),
			MaxRetries: config.MonitorMaxRetries, MaxRetriesDown: config.MonitorMaxRetriesDown,
		},
	}
	for _, name := range slices.Sorted(maps.Keys(r.service.Annotations)) {
		value := r.service.Annotations[name]
		i := slices.IndexFunc(Annotations, func(a Annotation) bool { return a.Name == name })
		if i < 0 {
			r.warnOfUnknown(name)
		} else if err := Annotations[i].read(&r.settings, value); errors.Is(err, errUnknownMethod) {
			r.warn(ReasonMethodUnknown, "%s: %q is ignored; %s", name, value, err)
		} else if err != nil {
			r.warn(ReasonSettingIgnored, "%s: %q is ignored; %s", name, value, err)
			r.noteUnreadable(name)
		}
	}
	if config.Internal && !r.internal {
		r.warn(ReasonForcedInternal, "the Service gets no floating IP, because the config has internal-lb=true")
	}
	r.internal = r.internal || config.Internal
}

// noteUnreadable errs on the safe side for an annotation that was meant to be set.
func (r *recipe) noteUnreadable(name string) {
	switch {
	case slices.Contains(restricting, name):
		r.unreadable = append(r.unreadable, name)
	case name == Prefix+"keep-floatingip":
		r.keepFloatingIP = true
	}
}

// checkSettings refuses what has no safe default to fall back on.
func (r *recipe) checkSettings() error {
	var known bool
	r.ofClass, known = r.Config.Classes[r.class]
	if !known && r.class != "" {
		return fmt.Errorf("the config has no [LoadBalancerClass %q]; add it, or correct the annotation %sclass", r.class, Prefix)
	}
	if r.forwardedFor && r.proxyProtocol != "" {
		return errors.New("the annotations x-forwarded-for and proxy-protocol exclude each other; remove one")
	}
	if len(r.service.Spec.LoadBalancerSourceRanges) > 0 {
		r.sourceRanges = r.service.Spec.LoadBalancerSourceRanges
	}
	for _, text := range r.sourceRanges {
		if _, err := netip.ParsePrefix(strings.TrimSpace(text)); err != nil {
			return fmt.Errorf("the source range %q is not a CIDR; write it like 192.0.2.0/24", text)
		}
	}
	return nil
}

// rangesFor returns the source ranges of one family. It is nil if everyone may connect.
func (r *recipe) rangesFor(ipv6 bool) ([]string, error) {
	var ranges []string
	for _, text := range r.sourceRanges {
		switch prefix := netip.MustParsePrefix(strings.TrimSpace(text)).Masked(); {
		case prefix.Addr().Is6() != ipv6:
		case prefix.Bits() == 0:
			return nil, nil
		default:
			ranges = append(ranges, prefix.String())
		}
	}
	if len(ranges) == 0 && len(r.sourceRanges) > 0 {
		return nil, errors.New("no source range is of the load balancer's IP family, so nobody could connect; add one")
	}
	return slices.Compact(kind.SortedText(ranges)), nil
}

func everyone(ipv6 bool) []string {
	if ipv6 {
		return []string{"::/0"}
	}
	return []string{"0.0.0.0/0"}
}

// controls are the annotations that direct the controller.
var controls = []string{api.AnnotationPaused, api.AnnotationAllowDisruption}

// commonMistakes has names that people guess for an annotation, after Prefix.
var commonMistakes = map[string]string{
	"internal": annotationInternal, "internal-lb": annotationInternal, "internal-load-balancer": annotationInternal,
	"source-ranges": annotationSourceRanges, "allowed-cidrs": annotationSourceRanges,
}

// warnOfUnknown passes over the annotations of other programs, unless they are nearly one of these.
func (r *recipe) warnOfUnknown(name string) {
	switch meant := meantAnnotation(name); {
	case slices.Contains(controls, name):
	case meant != "":
		r.warn(ReasonSettingIgnored, "%s is not a known annotation; did you mean %s?", name, meant)
		if _, alsoSet := r.service.Annotations[meant]; !alsoSet {
			r.noteUnreadable(meant)
		}
	case strings.HasPrefix(name, Prefix):
		r.warn(ReasonSettingIgnored, "%s is not a known annotation, and has no effect", name)
	}
}

// meantAnnotation returns the annotation that an unknown name probably stands for, or "". The further its domain is
// from Prefix, the fewer it can stand for, because other programs have a class or a subnet-id too.
func meantAnnotation(name string) string {
	domain, word := path.Split(name)
	resembles := func(known string) bool {
		return spelling.Suggest(domain, []string{known, strings.TrimPrefix(known, "loadbalancer.")}) != ""
	}
	candidates := []string{annotationInternal, annotationSourceRanges}
	switch {
	case resembles(Prefix) && commonMistakes[word] != "":
		return commonMistakes[word]
	case resembles(Prefix) || domain == "plumb.dev/":
		candidates = append(kind.Map(Annotations, func(a Annotation) string { return a.Name }), controls...)
	case resembles("service.beta.kubernetes.io/") || domain == "service.kubernetes.io/":
		candidates = restricting
	}
	words := kind.Map(candidates, path.Base)
	if i := slices.Index(words, spelling.Suggest(word, words)); i >= 0 {
		return candidates[i]
	}
	return ""
}
