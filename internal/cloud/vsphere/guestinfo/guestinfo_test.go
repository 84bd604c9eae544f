package guestinfo

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"plumb.dev/plumb/api/vsphere/v1alpha1"
)

const cloudConfig = "#cloud-config\nruncmd: [echo é]\n"

var (
	macs       = []string{"10:50:56:12:34:56", "00:50:56:AB:CD:EF"}
	everything = v1alpha1.NetworkSpec{
		Devices: []v1alpha1.NetworkDevice{{
			IPAddrs: []string{"192.0.2.11/24", "2001:db8::11/64"}, Gateway4: "192.0.2.1", Gateway6: "2001:db8::1",
			MTU: new(int64(9000)), Nameservers: []string{"192.0.2.53"}, SearchDomains: []string{"example.com"},
			Routes: []v1alpha1.Route{{To: "default", Via: "192.0.2.2", Metric: new(int32(0))}, {To: "2001:db8:1::7", Via: "2001:db8::2"}},
		}, {
			DeviceName: "storage", DHCP4: true, DHCP6: true, DHCP6Overrides: &v1alpha1.DHCPOverrides{},
			DHCP4Overrides: &v1alpha1.DHCPOverrides{
				Hostname: "other", RouteMetric: new(int32(200)), SendHostname: new(true), UseDNS: new(false), UseDomains: "route",
				UseHostname: new(false), UseMTU: new(true), UseNTP: new(false), UseRoutes: "false",
			},
		}},
		Routes: []v1alpha1.Route{{To: "10.0.0.7", Via: "192.0.2.3"}},
	}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wrapped(data []byte) []byte { return base64.StdEncoding.AppendEncode(nil, data) }

func compressed(text string) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return b.Bytes()
}

// A change of a single byte would be drift on every VM that exists.
func TestMetadataKeepsItsBytes(t *testing.T) {
	if diff := cmp.Diff(string(must(os.ReadFile("testdata/metadata.yaml"))), string(must(Metadata("edge-1", everything, macs)))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestADefaultRouteIsOfItsGatewaysFamily(t *testing.T) {
	if got := destination(v1alpha1.Route{To: "default", Via: "2001:db8::2"}); got != "::/0" {
		t.Errorf("got %s", got)
	}
}

func TestMetadataThatAGuestCouldNotFollowIsRefused(t *testing.T) {
	if _, err := Metadata("a", everything, macs[:1]); err == nil || !strings.Contains(err.Error(), "devices[1] has no MAC") {
		t.Errorf("with a MAC address missing: %v", err)
	}
	twice := v1alpha1.NetworkSpec{Devices: []v1alpha1.NetworkDevice{{DeviceName: "eth1"}, {}}}
	if _, err := Metadata("a", twice, macs); err == nil || !strings.Contains(err.Error(), "both be named eth1") {
		t.Errorf("with one name twice: %v", err)
	}
}

func TestUserDataIsEncodedOnceUnderItsFormatsKey(t *testing.T) {
	const ignition = `{"ignition":{"version":"3.3.0"}}`
	keys := func(key, text string) map[string]string {
		return map[string]string{key: string(wrapped([]byte(text))), key + ".encoding": "base64"}
	}
	for _, tc := range []struct {
		data, format string
		want         map[string]string
		refusal      string
	}{
		{data: ""},
		{data: cloudConfig, want: keys("guestinfo.userdata", cloudConfig)},
		{data: string(wrapped(wrapped([]byte(cloudConfig)))) + "\n", format: "cloud-config", want: keys("guestinfo.userdata", cloudConfig)},
		{data: "true", want: keys("guestinfo.userdata", "true")},
		{data: ignition, format: "ignition", want: keys("guestinfo.ignition.config.data", ignition)},
		{data: "variant: fcos", format: "ignition", refusal: "not JSON"},
		{data: cloudConfig, format: "shell", refusal: "must be cloud-config or ignition"},
		{data: "\xff\xfe", refusal: "neither UTF-8"},
	} {
		got, err := UserData([]byte(tc.data), tc.format)
		if !cmp.Equal(got, tc.want) || (err != nil) != (tc.refusal != "") || err != nil && !strings.Contains(err.Error(), tc.refusal) {
			t.Errorf("UserData(%q, %q) = %v, %v", tc.data, tc.format, got, err)
		}
	}
}

func TestStaticAddressesAreReadAsTheCloudProviderReadsThem(t *testing.T) {
	const network = "ethernets: {b: {addresses: [10.0.0.9/8, 10.0.0.1/8]}, a: {addresses: ['2001:db8::1/64']}}"
	all := []string{"2001:db8::1", "10.0.0.9", "10.0.0.1"}
	inner := func(encoding string, data []byte) string {
		return "network.encoding: " + encoding + "\nnetwork: " + string(wrapped(data))
	}
	for text, want := range map[string][]string{
		string(must(Metadata("a", everything, macs))): {"192.0.2.11", "2001:db8::11"},
		"network: {" + network + "}":                  all,
		inner("base64", []byte(network)):              all,
		inner("b64", []byte(network)):                 all,
		inner("gzip+base64", compressed(network)):     all,
		inner("gz+b64", compressed(network)):          all,
		inner("gz+b64", []byte(network)):              nil,
		"instance-id: a":                              nil,
		"network: [":                                  nil,
	} {
		keys := Encode(MetadataKey, []byte(text))
		if got := StaticAddresses(keys); !slices.Equal(got, want) {
			t.Errorf("%s\ngives %q, want %q", text, got, want)
		}
		keys["guestinfo.metadata.encoding"] = "b64"
		if got := StaticAddresses(keys); got != nil {
			t.Errorf("%s\nin an encoding that is not exactly base64 gives %q", text, got)
		}
	}
}

// A guest can write its own guestinfo.
func FuzzStaticAddresses(f *testing.F) {
	f.Add("network: {ethernets: {a: {addresses: [192.0.2.1/24]}}}", "")
	f.Add("e25ldHdvcms6IGUzMD0sIG5ldHdvcmsuZW5jb2Rpbmc6IGd6K2I2NH0=", "base64")
	f.Fuzz(func(t *testing.T, metadata, encoding string) {
		for _, address := range StaticAddresses(map[string]string{"guestinfo.metadata": metadata, "guestinfo.metadata.encoding": encoding}) {
			if strings.Contains(address, "/") {
				t.Errorf("%q is no address", address)
			}
		}
	})
}
