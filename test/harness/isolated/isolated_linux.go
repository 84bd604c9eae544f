package isolated

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// Rerun runs the tests with these variables added. It takes no root where users may make namespaces.
func Rerun(variables ...string) error {
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Stdout, tests.Stderr, tests.Env = os.Stdout, os.Stderr, append(os.Environ(), variables...)
	// As the first process of its namespace, it takes all others with it when it ends.
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return tests.Run()
}

// Loopback brings the namespace's only interface up. With each address, it gets that address's whole classful network.
func Loopback(addresses ...string) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // Only a long name is refused.
	request.SetUint16(unix.IFF_UP)
	err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	for i, address := range addresses {
		request, _ = unix.NewIfreq(fmt.Sprint("lo:", i))
		err = errors.Join(err, request.SetInet4Addr(net.ParseIP(address).To4()), unix.IoctlIfreq(socket, unix.SIOCSIFADDR, request))
	}
	return err
}
