package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/safefile"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/internal/sandbox/vcenter"
)

const (
	// sandboxCloud names the sandbox in its clouds.yaml, and is the owner that --sandbox supplies.
	sandboxCloud = "sandbox"
	// sandboxPollInterval suits a cloud whose transitions take a tenth of a second.
	sandboxPollInterval = 100 * time.Millisecond

	cloudsFile  = "clouds.yaml"
	confFile    = "cloud.conf"
	vsphereFile = "vsphere.conf"
	// vcenterDir holds the vCenter's state and its lock, so that a run starts only the cloud that it needs.
	vcenterDir = "vcenter"
	// cloudsHeader distinguishes the sandbox's files from those that hold someone's real credentials.
	cloudsHeader = "# Written by plumb sandbox, which removes it when it stops.\n"
)

func (a *app) sandboxCommand() *cobra.Command {
	var dir string
	var port uint16
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Serve stand-ins for OpenStack and vCenter on loopback",
		Long: `Sandbox serves a stand-in for Keystone, Neutron, Nova, Cinder, Glance and
Octavia on 127.0.0.1 until it is interrupted. It keeps its state in a directory,
and writes a clouds.yaml there once it is ready, with the clouds sandbox,
sandbox-admin and sandbox-reader. The cloud.conf beside it is for the cloud
controller manager.

It serves a vCenter too, on a port of its own, and writes a vsphere.conf for it.
That has the template lab-template and the networks cluster-net and public-net.

Other commands need no server: --sandbox runs one in the same process.`,
		Example: `  plumb sandbox --dir /tmp/cloud &
  export OS_CLIENT_CONFIG_FILE=/tmp/cloud/clouds.yaml OS_CLOUD=sandbox
  plumb apply --owner me -f examples/quickstart
  plumb apply --owner me --vsphere-config /tmp/cloud/vsphere.conf -f vm.yaml

  # Serve what --sandbox has built, to look at it with other tools
  plumb sandbox --port 5000`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if dir == "" {
				if dir, err = a.sandboxDir(); err != nil {
					return err
				}
			}
			return a.serveSandbox(cmd.Context(), dir, port)
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "keep the state in `DIR` (default: where --sandbox keeps it)")
	cmd.Flags().Uint16Var(&port, "port", 0, "serve OpenStack on `PORT` (default: the last, or any free one)")
	_ = cmd.MarkFlagDirname("dir") // fails only for a flag that does not exist
	return cmd
}

func (a *app) sandboxDir() (string, error) {
	if dir := a.Getenv("PLUMB_SANDBOX_DIR"); dir != "" {
		return dir, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no place for the sandbox's state, as %w; set PLUMB_SANDBOX_DIR", err)
	}
	return filepath.Join(cache, "plumb", "sandbox"), nil
}

func (a *app) serveSandbox(ctx context.Context, dir string, port uint16) (err error) {
	path := filepath.Join(dir, cloudsFile)
	if isSomeoneElses(path) {
		return fmt.Errorf("%s is not a sandbox's, and would be overwritten; choose another --dir", path)
	}
	server, err := sandbox.Start(sandbox.Options{Dir: dir, Port: int(port)})
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w; choose another --port", err)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	vc, err := startVCenter(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, vc.Close()) }()

	for _, file := range []struct {
		path string
		text []byte
	}{
		{filepath.Join(dir, confFile), server.CloudConf()},
		{filepath.Join(dir, vsphereFile), []byte(vc.Conf())},
	} {
		if isSomeoneElses(file.path) {
			a.stderr.Aside(file.path + " is not a sandbox's, so it is left as it is.")
			continue
		}
		if err := publish(file.path, file.text); err != nil {
			return err
		}
		defer os.Remove(file.path)
	}
	if err := publish(path, server.CloudsYAML()); err != nil {
		return err
	}
	defer os.Remove(path)

	a.stdout.Say(fmt.Sprintf("The sandbox is serving %s until you press Ctrl-C.", server.URL))
	a.stdout.Say(fmt.Sprintf("Its credentials are the cloud %q in %s", sandboxCloud, path))
	if conf := filepath.Join(dir, vsphereFile); !isSomeoneElses(conf) {
		a.stdout.Say(fmt.Sprintf("Its vCenter is %s, with the credentials in %s", vc.URL, conf))
	}
	<-ctx.Done()
	return nil
}

func startVCenter(dir string) (*vcenter.Server, error) {
	return vcenter.Start(vcenter.Options{Dir: filepath.Join(dir, vcenterDir), Transition: sandboxPollInterval})
}

func isSomeoneElses(path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && !bytes.HasPrefix(text, []byte(cloudsHeader))
}

// publish makes a file appear whole, since scripts take its presence to mean that the sandbox is ready.
func publish(path string, text []byte) error {
	return safefile.Write(path, append([]byte(cloudsHeader), text...))
}

// openSandbox runs the sandbox in this process, unless plumb sandbox is serving its directory already.
func (j *job) openSandbox() (config cloudconfig.OpenStack, err error) {
	dir, err := j.sandboxDir()
	if err != nil {
		return config, err
	}
	var clouds []byte
	switch server, err := sandbox.Start(sandbox.Options{Dir: dir}); {
	case err == nil:
		clouds, j.closers = server.CloudsYAML(), append(j.closers, server.Close)
		j.pollInterval = cmp.Or(j.pollInterval, sandboxPollInterval)
		j.stderr.Aside("Using the sandbox, not a real cloud. Its state is in " + dir)
	case errors.Is(err, sandbox.ErrLocked):
		clouds, err = os.ReadFile(filepath.Join(dir, cloudsFile))
		if err != nil || !bytes.HasPrefix(clouds, []byte(cloudsHeader)) {
			return config, errSandboxInUse(dir)
		}
		j.stderr.Aside("Using the sandbox, not a real cloud. It is being served from " + dir)
	default:
		return config, err
	}
	config, _, err = cloudconfig.ParseCloudsYAML(cloudsFile, clouds, sandboxCloud)
	return config, err
}

// openSandboxVCenter is openSandbox for the vCenter.
func (j *job) openSandboxVCenter() (config cloudconfig.VCenter, err error) {
	dir, err := j.sandboxDir()
	if err != nil {
		return config, err
	}
	var where string
	switch server, err := startVCenter(dir); {
	case err == nil:
		config, where = server.Credentials(), "Its state is in "
		j.closers = append(j.closers, server.Close)
		j.pollInterval = cmp.Or(j.pollInterval, sandboxPollInterval)
	case errors.Is(err, sandbox.ErrLocked):
		path := filepath.Join(dir, vsphereFile)
		// The environment is about the user's real vCenter, so it has no say.
		entries, _, err := cloudconfig.LoadVCenters(path, func(string) string { return "" })
		if err != nil || isSomeoneElses(path) || len(entries) != 1 {
			return config, errSandboxInUse(dir)
		}
		config, where = entries[0].VCenter, "It is being served from "
	default:
		return config, err
	}
	if j.project == nil { // or openSandbox has said so
		j.stderr.Aside("Using the sandbox, not a real cloud. " + where + dir)
	}
	return config, nil
}

func errSandboxInUse(dir string) error {
	return fmt.Errorf("another command is using the sandbox in %s; wait for it, or share one by running plumb sandbox", dir)
}
