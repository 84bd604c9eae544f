package ccmtest

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"log"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"k8s.io/cri-client/pkg/fake"

	"plumb.dev/plumb/test/harness/kubetest"
)

//go:embed jail.sh
var jail string

const kubeletConfig = `
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://%s
protectKernelDefaults: true
cgroupsPerQOS: false
enforceNodeAllocatable: []
failCgroupV1: false
failSwapOn: false
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
enableServer: false
healthzPort: 0
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
`

// StartKubelet runs a real kubelet with --cloud-provider=external until the test ends, over a container runtime that
// runs nothing. It takes root. A kubelet rewrites kernel settings, so this one gets namespaces of its own (see jail.sh),
// from which only a unix socket leads out, to the API server.
func (c *Cluster) StartKubelet(name string) {
	c.T.Helper()
	// A test's own folder has too long a path for a socket.
	folder, err := os.MkdirTemp(scratch, "kubelet-")
	c.must(err)
	in := func(file string) string { return filepath.Join(folder, file) }

	runtime := fake.NewFakeRemoteRuntime()
	c.must(runtime.Start("unix://" + in("cri.sock")))
	c.T.Cleanup(runtime.Stop)

	config, err := c.Kube.LogInNode(name)
	c.must(err)
	server, err := url.Parse(config.Host)
	c.must(err)
	socket, err := net.Listen("unix", in("api.sock"))
	c.must(err)
	c.T.Cleanup(func() { socket.Close() })
	go relay(socket, "tcp", server.Host)

	self, err := os.Executable()
	c.must(err)
	c.must(os.Symlink(self, in("relay")))
	c.must(os.WriteFile(in("config.yaml"), fmt.Appendf(nil, kubeletConfig, in("cri.sock")), 0o600))

	ctx, kill := context.WithCancel(context.WithoutCancel(c.T.Context()))
	cmd := exec.CommandContext(ctx, "unshare", "--net", "--mount", "--pid", "--fork", "--uts", "--ipc", "--mount-proc", "--kill-child",
		"sh", "-c", jail, "jail.sh", folder,
		c.Kube.Kubelet, "--cloud-provider=external", "--hostname-override="+name, "--config="+in("config.yaml"),
		"--kubeconfig="+kubetest.Kubeconfig(c.T, config))
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", relayFrom + "=" + server.Host, relayTo + "=" + in("api.sock")}
	c.supervise("the kubelet", cmd, kill).foreign = true
}

// The variables that make the test binary the relay's other end, inside the kubelet's namespaces.
const relayFrom, relayTo = "PLUMB_TEST_RELAY_FROM", "PLUMB_TEST_RELAY_TO"

// relayIfAsked does not return in such a process.
func relayIfAsked() {
	address := os.Getenv(relayFrom)
	if address == "" {
		return
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	relay(listener, "unix", os.Getenv(relayTo))
	os.Exit(1)
}

// relay joins each of the listener's connections to a new one to the address, until the listener is closed.
func relay(listener net.Listener, network, address string) {
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either end tells its peer of an error by closing
		to.Close()
	}
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial(network, address)
		if err != nil {
			near.Close()
			continue
		}
		go pour(near, far)
		go pour(far, near)
	}
}
