package boottest

import (
	"fmt"
	"os/exec"
	"strings"
)

// Containers runs guests as system containers, with hack/rig/guest. An image whose name begins with debian- stands for
// that system of hack/rig/assets, and any other for Debian 12.
type Containers struct{}

// Start boots a guest.
func (Containers) Start(guest *Guest) error {
	image := "debian-12"
	if strings.HasPrefix(guest.Image, "debian-") {
		image = guest.Image
	}
	return Shell(`ln -sfn %s "$RIG/names/%s"; guest start %[1]s %[3]s %s`, guest.Name, guest.Server, image, guest.MAC)
}

// Stop cuts a guest's power.
func (Containers) Stop(guest *Guest) error { return Shell("guest stop %s", guest.Name) }

// Attach plugs in a loop device.
func (Containers) Attach(guest *Guest, volume string) error {
	return Shell("guest attach %s %s", guest.Name, volume)
}

// Detach takes it out.
func (Containers) Detach(guest *Guest, volume string) error {
	return Shell("guest detach %s %s", guest.Name, volume)
}

// Log returns the end of the journals of Plumb's units and of the kubelet, and of each container's log.
func (Containers) Log(guest *Guest) string {
	const script = `systemctl --failed --no-legend; tail -n 5 /var/log/cloud-init-output.log
		journalctl -q -u 'plumb-*' -n 60; journalctl -q -u kubelet -n 25 | cut -c 1-400
		find /var/log/pods -name '*.log' -exec tail -v -n 2 {} + | cut -c 1-400`
	out, err := exec.Command("guest", "run", guest.Name, "sh", "-c", script).CombinedOutput()
	if err != nil {
		return fmt.Sprintf("%s(%v)", out, err)
	}
	return string(out)
}

// Inside returns a command for [Host.Run] that runs a script in a guest of [Containers].
func Inside(guest *Guest, format string, args ...any) string {
	quoted := strings.ReplaceAll(fmt.Sprintf(format, args...), "'", `'\''`)
	return fmt.Sprintf("guest run %s bash -euo pipefail -c '%s'", guest.Server, quoted)
}
