package store_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
	v4 "github.com/aws/smithy-go/aws-http-auth/v4"
)

const (
	accessKey = "plumb-test"
	secretKey = "plumb-test-secret"

	identities = `{"identities": [
		{"name": "owner", "credentials": [{"accessKey": "` + accessKey + `", "secretKey": "` + secretKey + `"}], "actions": ["Admin"]},
		{"name": "anonymous", "actions": ["Read:public"]}]}`
)

// startSeaweedFS returns the address of an S3 server with the buckets "state" and "public".
func startSeaweedFS(t *testing.T) string {
	t.Helper()
	assets := exec.CommandContext(t.Context(), "../../../hack/seaweedfs-assets")
	assets.Stderr = t.Output()
	program, err := assets.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 3 {
		t.Skip("SeaweedFS is not installed")
	}
	check(t, err, nil)

	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "s3.json"), []byte(identities), 0o600), nil)
	args := []string{
		"-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=16", "-volume.max=50", "-volume.minFreeSpace=1MiB",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	flags := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	ports := freePorts(t, len(flags))
	for i, flag := range flags {
		args = append(args, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	var log strings.Builder
	server := exec.CommandContext(t.Context(), strings.TrimSpace(string(program)), args...)
	server.Dir, server.Stderr = folder, &log
	// One volume is enough for a bucket. A new master takes some 15 s over the first.
	server.Env = []string{"HOME=" + folder, "WEED_MASTER_VOLUME_GROWTH_COPY_1=1"}
	check(t, server.Start(), nil)
	t.Cleanup(func() {
		_ = server.Wait()            // the end of the test's context has killed it
		for _, port := range ports { // no flag moves these
			sockets, _ := filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-grpc-%d.sock", port))
			for _, socket := range sockets {
				_ = os.Remove(socket)
			}
		}
		if t.Failed() {
			t.Log(log.String()[max(0, log.Len()-2000):])
		}
	})

	endpoint := fmt.Sprint("http://127.0.0.1:", ports[0])
	deadline := time.Now().Add(time.Minute)
	put := func(path, body string) {
		for !signedPut(t, endpoint+path, body) {
			if time.Now().After(deadline) {
				t.Fatal("SeaweedFS does not take a PUT of ", path)
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
	for _, name := range []string{"/state", "/public"} {
		put(name, "")
		put(name+"/ready", "content, so that the bucket gets a volume")
	}
	return endpoint
}

func freePorts(t *testing.T, n int) (ports []int) {
	t.Helper()
	var listeners []net.Listener
	for range n {
		listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
		listeners, ports = append(listeners, listener), append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	for _, listener := range listeners {
		check(t, listener.Close(), nil)
	}
	return ports
}

func signedPut(t *testing.T, url, body string) bool {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPut, url, strings.NewReader(body)))(t)
	digest := sha256.Sum256([]byte(body))
	check(t, sigv4.New(func(o *v4.SignerOptions) { o.AddPayloadHashHeader = true }).SignRequest(&sigv4.SignRequestInput{
		Request: request, PayloadHash: digest[:], Service: "s3", Region: "us-east-1",
		Credentials: credentials.Credentials{AccessKeyID: accessKey, SecretAccessKey: secretKey},
	}), nil)
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
