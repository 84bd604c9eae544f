package cli

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"testing"
)

// Pieces of manifests that many tests share, in the short form that declare takes.
const (
	// shopPool is the allocation pool of the subnet shop. Neutron picks from it at random, so an address that a test
	// asks for by number must lie outside it.
	shopPool = "{start: 192.168.10.20, end: 192.168.10.99}"
	// shopNetwork has no DHCP, which would cost the lab a port update for nothing.
	shopNetwork = `
Network/shop: {resource: {}}
Subnet/shop: {resource: {networkRef: shop, ipVersion: 4, cidr: 192.168.10.0/24, enableDHCP: false, allocationPools: [` + shopPool + `]}}
`
	publicNetwork = `
Network/public: {managementPolicy: unmanaged, import: {filter: {name: public, external: true}}}
`
	// routedNetwork is shopNetwork with a way out, as floating IPs need.
	routedNetwork = shopNetwork + publicNetwork + `
Router/edge: {resource: {externalGateways: [{networkRef: public}]}}
RouterInterface/edge-shop: {type: Subnet, routerRef: edge, subnetRef: shop}
`
	flavorAndImage = `
Flavor/small: {managementPolicy: unmanaged, import: {filter: {name: small}}}
Image/base: {managementPolicy: unmanaged, import: {filter: {name: lab-image}}}
`
	webPort = `
Port/web: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}
`
	webServer = flavorAndImage + webPort + `
Server/web: {resource: {flavorRef: small, imageRef: base, ports: [{portRef: web}]}}
`
)

// declareOneOfEach declares a resource of every kind that Plumb creates, each joined to the others.
func (u *user) declareOneOfEach() {
	u.t.Helper()
	u.declare(routedNetwork+flavorAndImage+`
SecurityGroup/web: {resource: {rules: [{direction: ingress, ethertype: IPv4, protocol: tcp, portRange: {min: 443, max: 443}}]}}
Port/web: {resource: {networkRef: shop, addresses: [{subnetRef: shop}], securityGroupRefs: [web]}}
FloatingIP/web: {resource: {description: web, floatingNetworkRef: public, portRef: web}}
KeyPair/ops: {resource: {publicKey: %q}}
ServerGroup/spread: {resource: {policy: soft-anti-affinity}}
Volume/data: {resource: {size: 1}}
Server/web:
  resource:
    flavorRef: small
    imageRef: base
    ports: [{portRef: web}]
    volumes: [{volumeRef: data}]
    keypairRef: ops
    schedulerHints: {serverGroupRef: spread}
`, sshKey(u.t))
}

// oneOfEach counts by kind what declareOneOfEach declares. The second port is the router's.
var oneOfEach = map[string]int{
	"Network": 1, "Subnet": 1, "Router": 1, "SecurityGroup": 1, "Port": 2, "FloatingIP": 1,
	"KeyPair": 1, "ServerGroup": 1, "Volume": 1, "Server": 1,
}

// sshKey returns a new public key as a line of authorized_keys.
func sshKey(t *testing.T) string {
	public, _, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	blob := append([]byte("\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"), public...)
	return "ssh-ed25519 " + base64.StdEncoding.EncodeToString(blob)
}

// certificate returns a new self-signed certificate in PEM.
func certificate(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}
