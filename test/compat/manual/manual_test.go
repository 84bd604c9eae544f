// Package manual runs the README and the pages of docs as their readers would, on the sandbox and a real API server.
//
// Each page that has fenced blocks has a script in testdata, which sets the scene and deals with every one of them.
package manual

import (
	"debug/buildinfo"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/internal/cluster/executable/executabletest"
	"plumb.dev/plumb/test/harness/kubetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var checkout = must(filepath.Abs("../../.."))

func pages() []string {
	return append(must(filepath.Glob(checkout+"/docs/*.md")), must(filepath.Glob(checkout+"/*.md"))...)
}

// onKubernetes are the pages that share one API server, in the order in which each leaves it as the next needs it.
var onKubernetes = []string{"cloud-controller-manager", "moving-from-the-cloud-provider", "install", "operator", "troubleshooting", "leaving"}

func TestEveryBlockOfEveryPage(t *testing.T) {
	programs := t.TempDir()
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, "plumb.dev/plumb/cmd/...").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	// The programs may be dynamically linked, or not for Linux, and no server of these clusters runs anything.
	built := must(buildinfo.ReadFile(programs + "/plumb"))
	executabletest.Stub{Version: built.Main.Version}.Write(programs + "/plumb-controller-linux-amd64")
	for _, page := range pages() {
		if name := strings.TrimSuffix(filepath.Base(page), ".md"); !slices.Contains(onKubernetes, name) && len(blocksOf(page)) > 0 {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				follow(t, page, "PATH="+programs+":"+os.Getenv("PATH"))
			})
		}
	}
	t.Run("on Kubernetes", func(t *testing.T) {
		t.Parallel()
		kube := must(kubetest.StartBare())
		t.Cleanup(func() { _ = kube.Stop() })
		path, kubeconfig := programs+":"+os.Getenv("PATH"), kubetest.Kubeconfig(t, kube.Config)
		must(0, os.Symlink(kube.Kubectl, programs+"/kubectl"))
		for _, name := range onKubernetes {
			t.Run(name, func(t *testing.T) { follow(t, checkout+"/docs/"+name+".md", "PATH="+path, "KUBECONFIG="+kubeconfig) })
		}
	})
}

// A fence that names no language holds a sample of output.
var fenced = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```$")

func blocksOf(page string) (blocks []string) {
	for _, match := range fenced.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		if match[2] != "" {
			blocks = append(blocks, strings.ReplaceAll("\n"+match[3], "\n"+match[1], "\n")[1:])
		}
	}
	return blocks
}

func follow(t *testing.T, page string, env ...string) {
	blocks, dir := t.TempDir(), t.TempDir()
	for i, block := range blocksOf(page) {
		must(0, os.WriteFile(fmt.Sprint(blocks, "/", i), []byte(block), 0o600))
	}
	script := checkout + "/test/compat/manual/testdata/" + strings.TrimSuffix(filepath.Base(page), ".md") + ".sh"
	must(os.ReadFile(script)) // so that go test's cache knows of it
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	must(0, listener.Close())

	cmd := exec.CommandContext(t.Context(), "bash", "-c", `source "$0" && source "$1"`, checkout+"/test/compat/manual/testdata/reader.sh", script)
	cmd.Dir, cmd.WaitDelay = dir, 10*time.Second
	env = append(env, "HOME="+dir, "XDG_CACHE_HOME="+must(os.UserCacheDir()), "CHECKOUT="+checkout, "BLOCKS="+blocks, "USERS_HOME="+os.Getenv("HOME"),
		fmt.Sprint("FREE_PORT=", listener.Addr().(*net.TCPAddr).Port))
	// The addresses of the sandbox's servers are only data, and must not be dialled.
	env = append(env, "PLUMB_API_SERVER=https://127.0.0.1:1")
	cmd.Env = env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, block := range blocksOf(page) {
		if _, err := os.Stat(fmt.Sprint(blocks, "/.used-", i)); err != nil {
			t.Errorf("%s does nothing with this block:\n%s", script, block)
		}
	}
}

var (
	link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	unlinked = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkLeadsSomewhereAndEveryPageIsListed(t *testing.T) {
	readme := string(must(os.ReadFile(checkout + "/README.md")))
	for _, page := range pages() {
		if name := must(filepath.Rel(checkout, page)); name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			text, err := os.ReadFile(target)
			named := func(h []string) bool {
				return strings.ReplaceAll(unlinked.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			}
			if err != nil || match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(text), -1), named) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}
