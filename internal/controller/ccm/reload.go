package ccm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/sleep"
)

// Config is the value of --cloud-config, with how it was read.
type Config[C any] struct {
	Value   C
	Reading *ini.Reading
	// Rejected, if set, is a later version of the file that is not used. Its Restrictions apply all the same, because
	// it may have been meant to restrict access further.
	Rejected *ini.Reading
}

// WatchConfig loads --cloud-config, and fails if the file cannot work. The channel holds that config, and from then
// on the latest good one that has not been taken yet, or the same again with Rejected set.
// load must read in every file that the config names.
//
// It loads again and compares, rather than watch for notifications, which would have to follow those other files
// and the links that the kubelet swaps in a Secret's volume.
func WatchConfig[C any](ctx context.Context, p *Process, load func(path string, getenv func(string) string) (C, *ini.Reading)) (<-chan Config[C], error) {
	read := func() (c Config[C]) {
		c.Value, c.Reading = load(p.ConfigPath(), os.Getenv)
		return c
	}
	good := read()
	p.recordFindings(good.Reading.Findings)
	if err := good.Reading.Findings.Err(); err != nil {
		return nil, err
	}
	latest := make(chan Config[C], 1)
	latest <- good

	go func() {
		for now, lastChecked := good, good; sleep.For(ctx, p.Timing.PollInterval) == nil; {
			// A file that is half written may well parse, so a change counts once it has been read twice.
			before := now
			now = read()
			if !reflect.DeepEqual(now, before) || reflect.DeepEqual(now, lastChecked) {
				continue
			}
			lastChecked = now
			p.recordFindings(now.Reading.Findings)
			next := now
			if err := cmp.Or(now.Reading.Findings.Err(), likelyTypo(good.Reading, now.Reading), newRestriction(good.Reading, now.Reading)); err != nil {
				p.RejectConfig(err)
				if len(now.Reading.Restrictions) == 0 {
					continue
				}
				next = Config[C]{Value: good.Value, Reading: good.Reading, Rejected: now.Reading}
			} else {
				good = now
			}
			host.Replace(latest, next)
		}
	}()
	return latest, nil
}

// newRestriction finds a key that restricts access, and that a change has made unreadable. One that was unreadable
// before does not count, so that a password can still be changed.
func newRestriction(before, now *ini.Reading) error {
	for _, s := range now.Restrictions {
		if !slices.ContainsFunc(before.Restrictions, func(old ini.Setting) bool { return old.Key == s.Key && old.Label == s.Label }) {
			return fmt.Errorf("%s restricts access, and line %d cannot be read", s.Key, s.Line)
		}
	}
	return nil
}

// likelyTypo finds a change that both causes a new warning and drops a key. A misspelt section would otherwise
// turn off all that it had turned on, such as the rules that let traffic in.
func likelyTypo(before, now *ini.Reading) error {
	warned := slices.IndexFunc(now.Findings, func(f ini.Finding) bool {
		return f.Severity == ini.Warning && !slices.ContainsFunc(before.Findings, func(old ini.Finding) bool { return old.Message == f.Message })
	})
	dropped := slices.IndexFunc(before.Settings, func(s ini.Setting) bool {
		return before.Line(s.Section, s.Label, s.Key) != 0 && !slices.ContainsFunc(now.Settings, func(other ini.Setting) bool {
			return other.Section == s.Section && other.Label == s.Label && other.Key == s.Key
		})
	})
	if warned < 0 || dropped < 0 {
		return nil
	}
	return fmt.Errorf("it no longer sets %s, which may be a mistake: %s", before.Settings[dropped].Key, now.Findings[warned])
}

// ConfigPath is the value of --cloud-config.
func (p *Process) ConfigPath() string {
	return p.framework.ComponentConfig.KubeCloudShared.CloudProvider.CloudConfigFile
}

// AcceptConfig says that a changed config is now used.
func (p *Process) AcceptConfig() {
	p.RecordEvent(corev1.EventTypeNormal, "ConfigReloaded", p.ConfigPath()+" has changed, and is now in effect")
}

// RejectConfig says why a changed config is not used.
func (p *Process) RejectConfig(why error) {
	p.RecordEvent(corev1.EventTypeWarning, "ConfigRejected", "The changed config is not used, and the last good one stays: "+why.Error())
}

// recordFindings leaves a fatal finding to its caller, who knows what follows from it.
func (p *Process) recordFindings(findings ini.Findings) {
	for _, f := range findings {
		switch f.Severity {
		case ini.Note:
			p.RecordEvent(corev1.EventTypeNormal, "ConfigNote", f.String())
		case ini.Warning:
			p.RecordEvent(corev1.EventTypeWarning, "ConfigWarning", f.String())
		case ini.Error:
			p.RecordEvent(corev1.EventTypeWarning, "ConfigError", f.String())
		}
	}
}
