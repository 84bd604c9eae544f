package cinder

import (
	"testing"
	"time"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
)

// A volume that never held data is deleted and recreated without consent, so every doubt must count against it.
func TestOnlyAVolumeThatFailedAtCreationNeverHeldData(t *testing.T) {
	born := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	after := func(d time.Duration) kind.Time { return kind.Time{Time: born.Add(d)} }
	for name, tc := range map[string]struct {
		wire volumeWire
		want bool
	}{
		"never scheduled":       {volumeWire{Status: "error", UpdatedAt: after(time.Second)}, true},
		"failed later":          {volumeWire{Status: "error", UpdatedAt: after(time.Minute)}, false},
		"failed at no set time": {volumeWire{Status: "error"}, false},
		"failed while attached": {volumeWire{Status: "error", UpdatedAt: after(time.Second), Attachments: []attachmentWire{{}}}, false},
		"failed to grow":        {volumeWire{Status: "error_extending", UpdatedAt: after(time.Second)}, false},
		"new and well":          {volumeWire{Status: "available", UpdatedAt: after(time.Second)}, false},
	} {
		tc.wire.CreatedAt = after(0)
		if got := observeVolume(tc.wire).NeverHeldData; got != tc.want {
			t.Errorf("%s: blank is %v, want %v", name, got, tc.want)
		}
	}
}
