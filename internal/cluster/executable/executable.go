// Package executable finds the plumb-controller that a cluster's control plane is to run, and checks that it can.
package executable

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	// Name is the program's.
	Name = "plumb-controller"
	// Variable is the environment variable that names the file, instead of a search.
	Variable = "PLUMB_CONTROLLER"
	// MainPackage is what the program is built from.
	MainPackage = "plumb.dev/plumb/cmd/" + Name
)

// Machines has the architectures that servers can have, by Go's names.
var Machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// File is a plumb-controller that has been checked. It is held in memory, so a rebuild cannot change it afterwards.
type File struct {
	Path, Arch string
	// SHA256 is the hex digest of the file.
	SHA256 string

	content []byte
}

// Gzip returns the file, compressed.
func (f *File) Gzip() []byte {
	// Writing to memory never fails.
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(f.content)
	_ = w.Close()
	return out.Bytes()
}

// Find returns the file at override, or else the one that was installed with this program. An empty arch means that
// the servers' architecture is unknown: override may then be for any, and the search is for amd64.
func Find(override, arch string) (*File, error) {
	self, err := os.Executable()
	if err != nil && override == "" {
		return nil, fmt.Errorf("cannot look for %s beside plumb (%w); set %s to its path", Name, err, Variable)
	}
	var version string
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	return find(self, version, override, arch)
}

func find(self, version, override, arch string) (*File, error) {
	wanted := arch
	if wanted == "" {
		wanted = "amd64"
	}
	build := fmt.Sprintf("CGO_ENABLED=0 GOOS=linux GOARCH=%s go build -trimpath -ldflags='-s -w' -o", wanted)
	if override != "" {
		f, err := open(override, version, arch)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; correct the variable, or have it name a file that you build in a checkout of this version:\n  %s %q ./cmd/%s", Variable, err, build, Name+"-linux-"+wanted, Name)
		}
		return f, nil
	}

	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	dir, qualified := filepath.Dir(self), Name+"-linux-"+wanted
	var unfit []string
	for _, path := range []string{
		filepath.Join(dir, qualified),
		filepath.Join(dir, Name),
		filepath.Join(dir, "linux_"+wanted, Name), // where go install puts a program for another platform
		filepath.Join(dir, "..", "lib", "plumb", qualified),
	} {
		f, err := open(path, version, wanted)
		if err == nil {
			return f, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			unfit = append(unfit, err.Error())
		}
	}
	reason := "there is none in " + dir
	if len(unfit) > 0 {
		reason = strings.Join(unfit, ", and ")
	}
	return nil, fmt.Errorf("the control plane needs %s for linux/%s, but %s; unpack it there from the release's archive, set %s to its path, or build it in a checkout of this version:\n  %s %q ./cmd/%s",
		Name, wanted, reason, Variable, build, filepath.Join(dir, qualified), Name)
}

func open(path, version, arch string) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	program, err := elf.NewFile(bytes.NewReader(content))
	if err != nil || !slices.Contains([]elf.OSABI{elf.ELFOSABI_NONE, elf.ELFOSABI_LINUX}, program.OSABI) {
		return nil, fmt.Errorf("%s is not a whole Linux executable", path)
	}
	f := &File{Path: path, SHA256: fmt.Sprintf("%x", sha256.Sum256(content)), content: content}
	for name, machine := range Machines {
		if machine == program.Machine {
			f.Arch = name
		}
	}
	info, err := buildinfo.Read(bytes.NewReader(content))
	otherArch := arch != "" && f.Arch != arch
	switch {
	case err != nil || info.Path != MainPackage:
		return nil, fmt.Errorf("%s is another program", path)
	case f.Arch == "" || otherArch:
		return nil, fmt.Errorf("%s is for another architecture (%s)", path, strings.TrimPrefix(program.Machine.String(), "EM_"))
	case slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }):
		return nil, fmt.Errorf("%s is dynamically linked, so it may not start on a server or in a pod", path)
	case !sameVersion(version, info.Main.Version):
		return nil, fmt.Errorf("%s is built from version %s, and plumb from %s", path, info.Main.Version, version)
	default:
		return f, nil
	}
}

// sameVersion compares the versions that the go command derives from the tag or the commit. A plumb that was built
// without one has nothing to compare.
func sameVersion(own, other string) bool {
	return !strings.HasPrefix(own, "v") || strings.TrimSuffix(own, "+dirty") == strings.TrimSuffix(other, "+dirty")
}
