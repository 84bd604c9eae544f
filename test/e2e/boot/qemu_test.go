package boot

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"plumb.dev/plumb/test/harness/boottest"
)

// qemu runs guests as emulated machines. Each one's folder has its console.log, and a root shell at shell.sock.
type qemu struct {
	// assets has the disk, the kernel and the initrd from hack/boot-assets.
	assets   string
	machines map[*boottest.Guest]*exec.Cmd
}

func (q qemu) Start(guest *boottest.Guest) error {
	err := boottest.Shell(`cd %s; genisoimage -quiet -V config-2 -J -r -o drive.iso drive
		[ -e root.qcow2 ] || qemu-img create -q -f qcow2 -F raw -b %s/disk root.qcow2
		ip tuntap add %s mode tap`, guest.Folder, q.assets, guest.Name)
	if err != nil {
		return err
	}
	return q.launch(guest)
}

func (q qemu) launch(guest *boottest.Guest) error {
	size := "-m 1024 -smp 1"
	if strings.HasPrefix(guest.Server, "control-plane") {
		size = "-m 2560 -smp 2"
	}
	args := strings.Fields(fmt.Sprintf(`%s -machine q35 -cpu qemu64 -accel tcg,thread=multi,tb-size=1024 -nodefaults -display none
		-serial file:console.log -serial unix:shell.sock,server,nowait -kernel %[2]s/kernel -initrd %[2]s/initrd -device virtio-rng-pci
		-drive file=root.qcow2,if=none,id=root -device virtio-blk-pci,drive=root
		-drive file=drive.iso,if=none,id=config,format=raw,readonly=on -device virtio-blk-pci,drive=config
		-netdev tap,id=net,ifname=%s,script=no,downscript=no -device virtio-net-pci,netdev=net,mac=%s`, size, q.assets, guest.Name, guest.MAC))
	for i, volume := range guest.Volumes {
		file := filepath.Join(guest.Folder, "..", volume)
		if err := boottest.Shell("truncate -s 2G %s", file); err != nil {
			return err
		}
		args = append(args, "-drive", fmt.Sprintf("file=%s,if=none,id=v%d,format=raw,cache=unsafe", file, i),
			"-device", fmt.Sprintf("virtio-blk-pci,drive=v%d,serial=%s", i, volume[:20]))
	}
	const kernel = "root=/dev/vda rw console=ttyS0 systemd.debug_shell=ttyS1 quiet mitigations=off tsc=reliable clocksource=tsc norandmaps"
	machine := exec.Command("qemu-system-x86_64", append(args, "-append", kernel)...)
	machine.Dir, machine.Stderr = guest.Folder, os.Stderr
	q.machines[guest] = machine
	return machine.Start()
}

func (q qemu) kill(guest *boottest.Guest) {
	// It may have ended already, and Wait reports the signal.
	_ = q.machines[guest].Process.Kill()
	_ = q.machines[guest].Wait()
	delete(q.machines, guest)
}

func (q qemu) Stop(guest *boottest.Guest) error {
	q.kill(guest)
	return boottest.Shell("ip link delete dev %s", guest.Name)
}

// Attach starts the machine afresh. A volume comes moments after its server, which has yet to mount a disk.
func (q qemu) Attach(guest *boottest.Guest, _ string) error {
	if q.machines[guest] == nil {
		return nil
	}
	q.kill(guest)
	return q.launch(guest)
}

// Detach does nothing, since a volume is only detached from a server that is being deleted.
func (qemu) Detach(*boottest.Guest, string) error { return nil }

func (qemu) Log(guest *boottest.Guest) string {
	console, err := os.ReadFile(filepath.Join(guest.Folder, "console.log"))
	if err != nil {
		return err.Error()
	}
	return string(console[max(0, len(console)-6000):])
}
