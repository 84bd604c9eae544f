package cloudtest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const octaviaService = "load-balancer"

// saysBusy tells Octavia's refusal of a write to a PENDING load balancer from its other conflicts.
func (a answer) saysBusy() bool {
	return a.status == http.StatusConflict &&
		(bytes.Contains(a.body, []byte("is immutable")) || bytes.Contains(a.body, []byte("Invalid state PENDING_")))
}

// AtRest waits until a load balancer, or the one that r is a part of, is no
// longer PENDING, and returns that load balancer as it is then.
func (a *Account) AtRest(r Resource) Resource {
	a.t.Helper()
	balancer := a.balancerOf(r)
	a.Eventually(balancer.URL+" is at rest", func() bool {
		balancer = a.Read(balancer)
		return !strings.HasPrefix(balancer.Text("provisioning_status"), "PENDING_")
	})
	return balancer
}

func (a *Account) balancerOf(r Resource) Resource {
	a.t.Helper()
	var poolID string
	switch r.Kind {
	case LoadBalancer:
		return r
	case Listener, Pool:
		return a.resource(LoadBalancer, JSON{"id": r.Text("loadbalancers.id")})
	case Monitor:
		poolID = r.Text("pools.id")
	default:
		poolID = path.Base(path.Dir(r.Kind.path))
	}
	return a.balancerOf(a.Read(a.resource(Pool, JSON{"id": poolID})))
}

// PartsOf returns a load balancer's resources of the kind Listener, Pool or Monitor.
func (a *Account) PartsOf(balancer Resource, kind Kind) []Resource {
	a.t.Helper()
	path, parents := "loadbalancers.id", []string{balancer.ID()}
	if kind == Monitor {
		path, parents = "pools.id", a.Read(balancer).Texts("pools.id")
	}
	return slices.DeleteFunc(a.List(kind), func(r Resource) bool { return !slices.Contains(parents, r.Text(path)) })
}

// Members returns a pool's members, or none if the pool has just gone.
func (a *Account) Members(pool Resource) (members []Resource) {
	a.t.Helper()
	kind := MembersOf(pool)
	answer := a.send(http.MethodGet, a.URL(kind), "application/json", nil)
	if answer.status == http.StatusNotFound {
		return nil
	}
	for _, body := range a.decode(answer).Objects(kind.plural) {
		members = append(members, a.resource(kind, body))
	}
	return members
}

// BalancerFlavor creates a flavor for the provider amphora, and returns its id.
func (c *Cloud) BalancerFlavor() string {
	c.t.Helper()
	name := Unique("plumb-test")
	profile := c.Admin.Create(balancerFlavorProfile, `{name: %q, provider_name: amphora, flavor_data: "{}"}`, name)
	return c.Admin.Create(balancerFlavor, "{name: %q, flavor_profile_id: %q}", name, profile.ID()).ID()
}

// BalancerZone creates an availability zone for the provider amphora, and returns its name.
func (c *Cloud) BalancerZone() string {
	c.t.Helper()
	name := Unique("plumb-test")
	profile := c.Admin.Create(balancerZoneProfile, `{name: %q, provider_name: amphora, availability_zone_data: "{}"}`, name)
	return c.Admin.Create(balancerZone, "{name: %q, availability_zone_profile_id: %q}", name, profile.ID()).ID()
}

// Certificate returns a reference that a TERMINATED_HTTPS listener can use.
// The lab has no Barbican: its Octavia reads a pair of files.
func (c *Cloud) Certificate() string {
	c.t.Helper()
	ref := Unique("plumb-test")
	if !OnLab() {
		return ref
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		c.t.Fatal(err)
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: ref + ".example"}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	base := filepath.Join(filepath.Dir(os.Getenv("OS_CLIENT_CONFIG_FILE")), "tmp", ref)
	// The files stay, since Octavia reads them until the sweep is over. They are for the lab's own user to read.
	if err := errors.Join(certificateErr, keyErr,
		os.WriteFile(base+".crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o644),
		os.WriteFile(base+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o644),
	); err != nil {
		c.t.Fatal(err)
	}
	return ref
}
