// Package dist installs what make dist built, outside the checkout, and uses it. make test-dist runs it.
package dist

import (
	"debug/elf"
	"debug/macho"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

var version = os.Getenv("PLUMB_TEST_VERSION")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// machine is an empty folder in which to run scripts. They see $DIST, $CHECKOUT, $VERSION (without its v) and $ARCH.
type machine struct {
	*testing.T
	dir string
}

func newMachine(t *testing.T) machine {
	if version == "" {
		t.Skip("run make test-dist")
	}
	return machine{t, t.TempDir()}
}

func (m machine) run(script string) string {
	m.Helper()
	checkout := must(filepath.Abs("../../.."))
	cmd := exec.CommandContext(m.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "CHECKOUT="+checkout, "DIST="+checkout+"/dist", "VERSION="+version[1:], "ARCH="+runtime.GOARCH,
		"PLUMB_SANDBOX_DIR="+m.dir+"/sandbox", "PATH="+m.dir+"/usr/bin:/usr/sbin:/sbin:"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

func (m machine) says(script, want string) {
	m.Helper()
	if out := m.run(script); !strings.Contains(out, want) {
		m.Errorf("%s\nprinted %s\nwant %q", script, out, want)
	}
}

func TestTheQuickStartAfterEachWayOfInstalling(t *testing.T) {
	for way, install := range map[string]string{
		"archive": `mkdir -p usr/bin && tar -C usr/bin -xzf "$DIST/plumb_${VERSION}_linux_$ARCH.tar.gz" plumb`,
		"package": `mkdir -p var/lib/dpkg && dpkg --root . --log log --force-not-root --install "$DIST/plumb_${VERSION}_linux_$ARCH.deb"`,
		"clone": `git clone --quiet "file://$CHECKOUT" clone && git -C clone tag --force "v$VERSION" &&
			GOBIN=$PWD/usr/bin CGO_ENABLED=0 go -C clone install -trimpath -buildvcs=true ./cmd/plumb && rm -rf clone`,
	} {
		t.Run(way, func(t *testing.T) {
			m := newMachine(t)
			m.run(install)
			m.says("command -v plumb", m.dir)
			m.says("plumb version", "plumb "+version+" ")
			m.run("plumb init stack && plumb apply --sandbox -f stack --yes")
			m.run(`sed -i 's/additionalSecurityGroups: \[\]/additionalSecurityGroups: [monitoring]/' stack/workers.yaml`)
			m.says("plumb apply --sandbox -f stack --yes", "securityGroupRefs: workers → monitoring, workers")
			m.says("plumb plan --sandbox -f stack --detailed-exitcode", "No changes.")
		})
	}
}

// The sandbox is served, so that plumb takes it for a real cloud.
func TestPlumbFindsTheControllerThatCameWithIt(t *testing.T) {
	for way, install := range map[string]string{
		"archive": `mkdir -p opt usr/bin && tar -C opt -xzf "$DIST/plumb_${VERSION}_linux_$ARCH.tar.gz" && ln -s ../../opt/plumb usr/bin/plumb`,
		"package": `mkdir -p var/lib/dpkg && dpkg --root . --log log --force-not-root --install "$DIST/plumb_${VERSION}_linux_$ARCH.deb"`,
	} {
		t.Run(way, func(t *testing.T) {
			m := newMachine(t)
			m.run(install)
			m.says(`plumb sandbox >/dev/null 2>&1 & trap "kill $!; wait" EXIT
				until [ -e sandbox/clouds.yaml ]; do kill -0 $!; sleep 0.1; done
				OS_CLIENT_CONFIG_FILE=sandbox/clouds.yaml OS_CLOUD=sandbox plumb create cluster demo.k8s.local --state state --zones az1 \
					--image lab-image --node-size small --control-plane-size medium --os-ext-net public`, "plumb-controller for linux/amd64")
		})
	}
}

func TestEveryArchiveAndPackageHasBothControllers(t *testing.T) {
	for _, file := range []string{"linux_amd64.tar.gz", "linux_arm64.tar.gz", "darwin_amd64.tar.gz", "darwin_arm64.tar.gz", "linux_amd64.deb", "linux_arm64.deb"} {
		t.Run(file, func(t *testing.T) {
			m := newMachine(t)
			unpack, dir := `tar -xzf "$DIST/plumb_${VERSION}_`+file+`"`, m.dir
			if strings.HasSuffix(file, ".deb") {
				unpack, dir = `dpkg --extract "$DIST/plumb_${VERSION}_`+file+`" .`, m.dir+"/usr/lib/plumb"
			}
			m.run(unpack)
			var machines []elf.Machine
			for _, path := range must(filepath.Glob(dir + "/plumb-controller*")) {
				machines = append(machines, must(elf.Open(path)).Machine)
			}
			slices.Sort(machines)
			if !slices.Equal(machines, []elf.Machine{elf.EM_X86_64, elf.EM_AARCH64}) {
				t.Errorf("the controllers are for %v", machines)
			}
		})
	}
}

func TestEveryFileHasItsChecksum(t *testing.T) {
	m := newMachine(t)
	m.says(`cd "$DIST" && sha256sum --check checksums.txt | wc -l`, "9\n")
	m.says(`tar -xzOf "$DIST/plumb-$VERSION.tgz" plumb/Chart.yaml`, "appVersion: "+version)
}

func TestEachArchiveHasAProgramForItsPlatform(t *testing.T) {
	m := newMachine(t)
	unpack := func(platform string) string {
		m.run(`tar -xzf "$DIST/plumb_${VERSION}_` + platform + `.tar.gz" plumb`)
		return m.dir + "/plumb"
	}
	for arch, want := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		if program := must(elf.Open(unpack("linux_" + arch))); program.Machine != want || program.Section(".interp") != nil {
			t.Errorf("linux_%s: the program is for %s, or is not static", arch, program.Machine)
		}
	}
	for arch, want := range map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64} {
		if program := must(macho.Open(unpack("darwin_" + arch))); program.Cpu != want {
			t.Errorf("darwin_%s: the program is for %s", arch, program.Cpu)
		}
	}
}

func TestTheImageRunsAsNobodyOnItsOwnFiles(t *testing.T) {
	m := newMachine(t)
	m.run(`mkdir oci root && tar -C oci -xf "$DIST/plumb-controller_${VERSION}_linux_$ARCH.oci.tar"`)
	index := must(layout.ImageIndexFromPath(m.dir + "/oci"))
	image := must(index.Image(must(index.IndexManifest()).Manifests[0].Digest))
	if err := validate.Image(image); err != nil {
		t.Error(err)
	}
	config := must(image.ConfigFile())
	if config.Config.User != "65532:65532" || config.Architecture != runtime.GOARCH || !slices.Equal(config.Config.Entrypoint, []string{"/usr/bin/plumb-controller"}) {
		t.Fatalf("the image's config is %+v", config)
	}
	if err := os.WriteFile(m.dir+"/root.tar", must(io.ReadAll(mutate.Extract(image))), 0o600); err != nil {
		t.Fatal(err)
	}
	m.says("tar -C root -xf root.tar && cat root/etc/ssl/certs/ca-certificates.crt", "BEGIN CERTIFICATE")
	enter := "unshare --map-root-user chroot"
	if os.Geteuid() == 0 {
		enter = "chroot --userspec " + config.Config.User
	}
	m.says(enter+" root "+config.Config.Entrypoint[0]+" --version", version)
}
