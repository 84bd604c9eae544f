package boot

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// outside is the address at which the guests reach the cloud's API and the mirror.
const outside = "198.51.100.1"

// host plays the hypervisor and the router of a sandbox with one subnet. It has a network namespace to itself.
type host struct {
	*testing.T
	cloud          *cloudtest.Cloud
	assets, folder string
	// firstSeen gives a new server a moment to get its volumes, which are not plugged into a running guest.
	firstSeen map[string]time.Time
	guests    map[string]*exec.Cmd
	boots     int
	relayed   map[string]string
}

func (h *host) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *host) sh(format string, args ...any) {
	h.Helper()
	if out, err := exec.Command("sh", "-ec", fmt.Sprintf(format, args...)).CombinedOutput(); err != nil {
		h.Fatalf(format+": %v: %s", append(args, err, out)...)
	}
}

// relay passes on the connections to an address, wherever they are to go at the time.
func (h *host) relay(from string, to func() string) {
	listener, err := net.Listen("tcp", from)
	h.must(err)
	h.Cleanup(func() { listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer near.Close()
				if far, err := net.DialTimeout("tcp", to(), 5*time.Second); err == nil {
					go func() {
						_, _ = io.Copy(far, near)
						far.Close()
					}()
					_, _ = io.Copy(near, far)
				}
			}()
		}
	}()
}

// sync makes the guests, the routes and the floating IPs equal to the cloud's.
func (h *host) sync() {
	ports, wanted := h.cloud.List(cloudtest.Port), map[string]bool{}
	for _, server := range h.cloud.List(cloudtest.Server) {
		id := server.ID()
		wanted[id] = true
		if h.firstSeen[id].IsZero() {
			h.firstSeen[id] = time.Now()
		}
		for _, port := range ports {
			if port.Text("device_id") == id && h.guests[id] == nil && time.Since(h.firstSeen[id]) > 5*time.Second {
				h.boot(server, port)
			}
		}
	}
	for id, guest := range h.guests {
		if !wanted[id] {
			h.must(guest.Process.Kill())
			_ = guest.Wait()
			delete(h.guests, id)
		}
	}
	for _, router := range h.cloud.List(cloudtest.Router) {
		for _, route := range router.Objects("routes") {
			h.sh("ip route replace %s via %s", route.Text("destination"), route.Text("nexthop"))
		}
	}
	for _, floating := range h.cloud.List(cloudtest.FloatingIP) {
		address, fixed := floating.Text("floating_ip_address"), floating.Text("fixed_ip_address")
		if _, known := h.relayed[address]; !known && fixed != "" {
			h.relayed[address] = fixed
			h.sh("ip address add %s/32 dev lo", address)
			h.relay(address+":443", func() string { return fixed + ":443" })
		}
	}
}

func (h *host) boot(server, port cloudtest.Resource) {
	id, folder := server.ID(), filepath.Join(h.folder, server.Name()+"-"+server.ID()[:8])
	subnet := h.cloud.List(cloudtest.Subnet)[0]
	prefix := netip.MustParsePrefix(subnet.Text("cidr"))
	userData, err := base64.StdEncoding.DecodeString(h.cloud.Admin.Call(http.MethodGet, server.URL, "").Text("server.OS-EXT-SRV-ATTR:user_data"))
	h.must(err)
	drive := filepath.Join(folder, "drive", "openstack", "latest")
	h.must(os.MkdirAll(drive, 0o755))
	for name, content := range map[string]string{
		"user_data":      string(userData),
		"meta_data.json": fmt.Sprintf(`{"uuid": %q, "name": %q, "hostname": %[2]q}`, id, server.Name()),
		"network_data.json": fmt.Sprintf(`{"services": [], "links": [{"id": "tap", "type": "phy", "ethernet_mac_address": %q, "mtu": 1442}],
			"networks": [{"id": "net", "link": "tap", "type": "ipv4", "ip_address": %q, "netmask": %q, "routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": %q}]}]}`,
			port.Text("mac_address"), port.Text("fixed_ips.ip_address"), net.IP(net.CIDRMask(prefix.Bits(), 32)), subnet.Text("gateway_ip")),
	} {
		h.must(os.WriteFile(filepath.Join(drive, name), []byte(content), 0o600))
	}
	h.boots++
	tap := fmt.Sprint("tap", h.boots)
	h.sh(`cd %s; genisoimage -quiet -V config-2 -J -r -o drive.iso drive; qemu-img create -q -f qcow2 -F raw -b %s/disk root.qcow2
		ip address replace %s/%d dev cloud; ip tuntap add %s mode tap; ip link set %[5]s master cloud up`, folder, h.assets, subnet.Text("gateway_ip"), prefix.Bits(), tap)

	size := "-m 1024 -smp 1"
	if strings.HasPrefix(server.Name(), "control-plane") {
		size = "-m 2560 -smp 2"
	}
	args := strings.Fields(fmt.Sprintf(`%s -machine q35 -cpu qemu64 -accel tcg,thread=multi,tb-size=1024 -nodefaults -display none -serial file:console.log -serial unix:shell.sock,server,nowait
		-kernel %[2]s/kernel -initrd %[2]s/initrd -device virtio-rng-pci
		-drive file=root.qcow2,if=none,id=root,cache=unsafe -device virtio-blk-pci,drive=root
		-drive file=drive.iso,if=none,id=config,format=raw,readonly=on -device virtio-blk-pci,drive=config
		-netdev tap,id=net,ifname=%s,script=no,downscript=no -device virtio-net-pci,netdev=net,mac=%s`, size, h.assets, tap, port.Text("mac_address")))
	for i, volume := range server.Texts("os-extended-volumes:volumes_attached.id") {
		file := filepath.Join(h.folder, volume)
		h.sh("truncate -s 2G %s", file)
		args = append(args, "-drive", fmt.Sprintf("file=%s,if=none,id=v%d,format=raw,cache=unsafe", file, i), "-device", fmt.Sprintf("virtio-blk-pci,drive=v%d,serial=%s", i, volume[:20]))
	}
	guest := exec.CommandContext(h.Context(), "qemu-system-x86_64", append(args, "-append", "root=/dev/vda rw console=ttyS0 systemd.debug_shell=ttyS1 quiet mitigations=off tsc=reliable clocksource=tsc norandmaps")...)
	guest.Dir, guest.Stderr = folder, os.Stderr
	h.must(guest.Start())
	h.guests[id] = guest
	h.Logf("booting %s; %s has its console.log, and a root shell at shell.sock", server.Name(), folder)
}
