package vsphere

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

func instanceType(config *types.VirtualMachineConfigInfo) string {
	return fmt.Sprintf("vsphere-vm.cpu-%d.mem-%dgb.os-%s", config.Hardware.NumCPU, config.Hardware.MemoryMB/1024, osFamily(config.GuestId))
}

// families has the guest ids, less "Guest" and their word size, that the vSphere cloud provider has a name for.
// Newer systems stay unknown, so that a selector which matches today's Nodes matches tomorrow's too.
var families = []struct {
	stem *regexp.Regexp
	name string
}{
	{whole(`asianux[3457]|centos[67]?|coreos|debian([4-9]|10)|dos|eComStation2?|fedora|freebsd|mandrake|mandriva|netware[4-6]`), "$0"},
	{whole(`nld9|oes|openServer[56]|opensuse|oracleLinux[67]?|os2|other|rhel[2-7]|sjds|sles(1[0-2])?|solaris([6-9]|1[01])|suse`), "$0"},
	{whole(`ubuntu|vmkernel(5|6|65)?`), "$0"},
	{whole(`darwin(1[0-6])?`), "darwin"},
	{whole(`genericLinux|other(24x|26x|3x)?Linux`), "linux"},
	{whole(`redhat`), "rhel"},
	{whole(`vmwarePhoton`), "photon"},
	{whole(`windows([78])`), "win$1"},
	{whole(`windows([78])Server`), "win${1}server"},
	{whole(`windows9`), "win10"},
	{whole(`windows9Server`), "win10server"},
}

// lowered has those whose name is the stem in lower case.
var lowered = whole(`turboLinux|unixWare7|windowsHyperV|win(2000|31|95|98|Longhorn|Me|Net|NT|Vista|XP)[A-Za-z]*`)

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

var wordSize = regexp.MustCompile(`(_?64)?Guest(64)?$`)

func osFamily(guestID string) string {
	if guestID == "centos64Guest" || guestID == "sles64Guest" {
		return strings.TrimSuffix(guestID, "Guest")
	}
	stem := wordSize.ReplaceAllString(guestID, "")
	if lowered.MatchString(stem) {
		return strings.ToLower(stem)
	}
	for _, family := range families {
		if family.stem.MatchString(stem) {
			return family.stem.ReplaceAllString(stem, family.name)
		}
	}
	return "unknown"
}
