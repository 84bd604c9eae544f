// Package version says which release the programs are of.
package version

import (
	"runtime/debug"
	"strings"
)

// stamped is set by the linker in a release's build.
var stamped string

// String is the stamped version, or else the one that the go command derives from the tag or the commit.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
