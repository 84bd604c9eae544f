//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner keeps a command that runs under sudo from taking a file away from its user.
func keepOwner(draft *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = draft.Chown(int(stat.Uid), int(stat.Gid)) // Only root may give a file away.
	}
}
