package operator

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
	"plumb.dev/plumb/test/harness/vspheretest"
)

// The successor has left by the time the first leader resumes, so any write is the first leader's, and nothing but
// its own guard keeps it from taking the Lease back.
func TestAFrozenLeaderWritesNothingWhenItResumes(t *testing.T) {
	u, vc := newTenant(t), vspheretest.New(t)
	conf := filepath.Join(t.TempDir(), "vsphere.conf")
	must(t, os.WriteFile(conf, []byte(vc.Conf()), 0o600))
	leader := u.buildProgram()("--owner", owner, "--resync-period=1s", "--vsphere-config", conf,
		"--leader-elect", "--leader-election-namespace", kubetest.OperatorNamespace, "--leader-election-id", u.namespace)
	u.apply("Network/first: {resource: {}}\n%s: {%s, cloudCredentialsRef: null, resources: {shares: {cpu: 1000}}}", edge, leasing)
	u.settle()

	must(t, leader.Process.Signal(syscall.SIGSTOP))
	successor := u.startOperator(electing, configuredFor(t, vc))
	u.apply(`Network/second: {resource: {}}`)
	u.settle()
	successor.stop()

	u.cloud.Update(u.cloud.Named(cloudtest.Network, "first"), `{name: renamed}`)
	u.patch(edge, `{spec: {resources: {shares: {cpu: 1234}}}}`)
	u.cloud.Proxy.Drain()
	vc.ResetCalls()
	must(t, leader.Process.Signal(syscall.SIGCONT))
	var writes []string
	u.eventually("the first leader ends or writes", func() bool {
		writes = append(writes, u.cloudWrites()...)
		wroteToBoth := len(writes) > 0 && len(vc.Writes()) > 0
		return wroteToBoth || leader.hasExited()
	})
	equal(t, "writes to OpenStack", append(writes, u.cloudWrites()...), nil)
	equal(t, "writes to vCenter", vc.Writes(), nil)
	if !t.Failed() {
		equal(t, "the exit code", leader.exitCode(), 1)
	}
}
