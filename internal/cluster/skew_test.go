package cluster

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/version"
)

func TestWhichReleasesMayFollowEachOther(t *testing.T) {
	v := version.MustParseGeneric
	running := Running{ControlPlane: v("1.34.3"), Nodes: v("1.32.0")}
	for i, test := range []struct {
		err  error
		want string
	}{
		{running.CheckControlPlane(v("1.35.0")), ""},
		{running.CheckControlPlane(v("1.34.1")), ""},
		{running.CheckControlPlane(v("1.36.0")), "upgrade to a release of 1.35 first"},
		{running.CheckControlPlane(v("1.33.9")), "cannot be downgraded"},
		{Running{v("1.34.3"), v("1.31.0")}.CheckControlPlane(v("1.35.0")), "too old"},
		{Running{}.CheckControlPlane(v("1.31.0")), ""},
		{running.CheckNewNode(v("1.34.9")), ""},
		{running.CheckNewNode(v("1.35.0")), "no node of 1.35.0 may join"},
		{CheckEtcdUpgrade(v("3.5.26"), v("3.6")), ""},
		{CheckEtcdUpgrade(v("3.5.21"), v("3.5")), ""},
		{CheckEtcdUpgrade(v("3.5.21"), v("3.6")), "3.5.26 or later"},
		{CheckEtcdUpgrade(v("3.6.5"), v("3.5.30")), "cannot be downgraded"},
		{CheckEtcdUpgrade(v("3.4.16"), v("3.6")), "a release of 3.5 first"},
	} {
		if (test.err == nil) != (test.want == "") || (test.err != nil && !strings.Contains(test.err.Error(), test.want)) {
			t.Errorf("case %d: got %v, want %q", i, test.err, test.want)
		}
	}
}
