package ccm

import (
	"context"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/cloudconfig"
)

// WatchConfig loads --cloud-config, and fails if the file cannot work. The channel holds that config, and from then
// on the latest good one that has not been taken yet. load must read in every file that the config names.
//
// It loads again and compares, rather than watch for notifications, which would have to follow those other files
// and the links that the kubelet swaps in a Secret's volume.
func WatchConfig[C any](ctx context.Context, p *Process, load func(path string) (C, cloudconfig.Findings)) (<-chan C, error) {
	type reading struct {
		config   C
		findings cloudconfig.Findings
	}
	read := func() (r reading) {
		r.config, r.findings = load(p.ConfigPath())
		return r
	}
	taken := read()
	p.tellFindings(taken.findings)
	if err := taken.findings.Err(); err != nil {
		return nil, err
	}
	latest := make(chan C, 1)
	latest <- taken.config

	go func() {
		ticks := time.Tick(p.Timing().Pace)
		for now := taken; ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			// A file that is half written may well parse, so a change counts once it has been read twice.
			before := now
			if now = read(); !reflect.DeepEqual(now, before) || reflect.DeepEqual(now, taken) {
				continue
			}
			taken = now
			p.tellFindings(taken.findings)
			if err := taken.findings.Err(); err != nil {
				p.RejectConfig(err)
				continue
			}
			select {
			case <-latest:
			default:
			}
			latest <- taken.config
		}
	}()
	return latest, nil
}

// ConfigPath is the value of --cloud-config.
func (p *Process) ConfigPath() string {
	return p.framework.ComponentConfig.KubeCloudShared.CloudProvider.CloudConfigFile
}

// RejectConfig says why a changed config is not used.
func (p *Process) RejectConfig(why error) {
	p.Tell(corev1.EventTypeWarning, "ConfigRejected", "The changed config is not used, and the last good one stays: "+why.Error())
}

// tellFindings leaves a fatal finding to its caller, who knows what follows from it.
func (p *Process) tellFindings(findings cloudconfig.Findings) {
	for _, f := range findings {
		switch f.Severity {
		case cloudconfig.Note:
			p.Tell(corev1.EventTypeNormal, "ConfigNote", f.String())
		case cloudconfig.Warning:
			p.Tell(corev1.EventTypeWarning, "ConfigWarning", f.String())
		}
	}
}
