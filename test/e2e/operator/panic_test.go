package operator

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// The API client runs in its caller's goroutine, so a panic in it stands for one in each stage that calls it.
func TestAPanicOverOneObjectLeavesTheOthersWorking(t *testing.T) {
	u := newTenant(t)
	var fixed atomic.Bool
	op := u.prepare()
	op.intercept = func(r *http.Request) error {
		paths := []string{"/secrets/user-data", "/secrets/other-cloud", "/networks/unwritable"}
		if !fixed.Load() && slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix(r.URL.Path, path) }) {
			panic("a bug")
		}
		return nil
	}
	u.apply(flavorAndImage+`
Secret/user-data: {value: "#cloud-config"}
Server/unexpandable: {resource: {flavorRef: small, imageRef: os, ports: [], userData: {secretRef: user-data}}}
Secret/other-cloud: {clouds.yaml: %q}
Network/unloadable: {cloudCredentialsRef: {secretName: other-cloud, cloudName: test}, resource: {}}
Network/unwritable: {resource: {}}
Network/sound: {resource: {}}`, u.cloud.CloudsYAML())
	op.start()
	defer op.stop()

	u.await("Network/sound", ready)
	u.awaitAll(explains("internal error"), "Server/unexpandable", "Network/unloadable")
	equal(t, "resources", u.inventory(), []string{"Network/sound"})

	fixed.Store(true)
	u.settle()
}
