package guestinfo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// guest is what cloud-init has understood.
type guest struct {
	Hostname, UserData string
	Network            []string
}

// readByCloudInit hands over the keys as environment variables, which its VMware data source takes in place of Tools.
func readByCloudInit(t *testing.T, name string, userData []byte) (read guest, err error) {
	t.Helper()
	assets, err := output(exec.Command("../../../../hack/cloud-init-assets"))
	if err != nil {
		t.Fatal(err)
	}
	keys := Encode(MetadataKey, must(Metadata(name, everything, macs)))
	maps.Copy(keys, must(UserData(userData, CloudConfig)))
	python := exec.Command("/usr/bin/python3", "testdata/read.py")
	python.Env = []string{"PYTHONPATH=" + string(assets)}
	for key, value := range keys {
		python.Env = append(python.Env, "VMX_"+strings.ToUpper(strings.ReplaceAll(key, ".", "_"))+"="+value)
	}
	out, err := output(python)
	if err == nil {
		err = json.Unmarshal(out, &read)
	}
	return read, err
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return bytes.TrimSpace(out), nil
}

func TestCloudInitUnderstandsWhatIsWritten(t *testing.T) {
	// Unquoted, YAML 1.1 reads this name as false, and the first MAC address as a number.
	got, err := readByCloudInit(t, "no", wrapped(compressed(cloudConfig)))
	if err != nil {
		t.Fatal(err)
	}
	want := guest{Hostname: "no", UserData: cloudConfig, Network: []string{
		"eth0 10:50:56:12:34:56 mtu 9000",
		"  static 192.0.2.11 24 192.0.2.1 ['192.0.2.53'] ['example.com']",
		"    0.0.0.0/0 via 192.0.2.2",
		"    2001:db8:1::7/128 via 2001:db8::2",
		"    10.0.0.7/32 via 192.0.2.3",
		"  static 2001:db8::11 64 2001:db8::1",
		"storage 00:50:56:ab:cd:ef mtu None",
		"  dhcp4 200",
		"    10.0.0.7/32 via 192.0.2.3",
		"  dhcp6",
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCloudInitsSchemaSeesTheUserData(t *testing.T) {
	if _, err := readByCloudInit(t, "a", []byte("#cloud-config\nruncmd: 7\n")); err == nil || !strings.Contains(err.Error(), "runcmd: 7 is not of type") {
		t.Errorf("got %v", err)
	}
}
