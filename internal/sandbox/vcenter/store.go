package vcenter

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"plumb.dev/plumb/internal/sandbox/dirlock"
)

const (
	// formatVersion rises when an older directory can no longer be read.
	formatVersion = 1

	identityFile = "vcenter.json"
	lockFile     = "lock"
	datastoreDir = "datastore"
	vmsDir       = "vms"
)

// store is the directory of a vCenter's state. A temporary one holds only the datastore.
type store struct {
	dir string
	// lock is nil if the directory is temporary.
	lock        *os.File
	identity    identity
	certificate tls.Certificate
}

// identity is what lets a client, and a vsphere.conf, know the vCenter again.
type identity struct {
	Format       int    `json:"format"`
	InstanceUUID string `json:"instanceUUID"`
	Port         int    `json:"port"`
	Certificate  string `json:"certificate"`
	Key          string `json:"key"`
}

func openStore(dir string) (*store, error) {
	s := &store{}
	var err error
	if dir == "" {
		s.dir, err = os.MkdirTemp("", "plumb-vcenter-")
	} else {
		s.dir, err = filepath.Abs(dir)
		if err == nil {
			err = os.MkdirAll(filepath.Join(dir, vmsDir), 0o700)
		}
		if err == nil {
			s.lock, err = dirlock.Acquire(filepath.Join(dir, lockFile))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the sandbox's vCenter in %s: %w", dir, err)
	}
	if err := errors.Join(os.MkdirAll(s.datastore(), 0o700), s.identify()); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *store) isTemporary() bool { return s.lock == nil }

func (s *store) datastore() string { return filepath.Join(s.dir, datastoreDir) }

func (s *store) close() error {
	if s.isTemporary() {
		return os.RemoveAll(s.dir)
	}
	return s.lock.Close()
}

func (s *store) identify() error {
	text, err := os.ReadFile(filepath.Join(s.dir, identityFile))
	if errors.Is(err, fs.ErrNotExist) {
		s.identity, err = newIdentity()
	} else if err == nil {
		err = json.Unmarshal(text, &s.identity)
	}
	if err == nil && s.identity.Format != formatVersion {
		err = fmt.Errorf("its format is %d, and this version of Plumb reads %d", s.identity.Format, formatVersion)
	}
	if err == nil {
		s.certificate, err = tls.X509KeyPair([]byte(s.identity.Certificate), []byte(s.identity.Key))
	}
	return s.unreadable(identityFile, err)
}

func (s *store) unreadable(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w; delete %s to start afresh", filepath.Join(s.dir, name), err, s.dir)
}

func newIdentity() (identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return identity{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Plumb sandbox"},
		IPAddresses: []net.IP{net.ParseIP(loopback)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(10, 0, 0),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return identity{}, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return identity{
		Format:       formatVersion,
		InstanceUUID: uuid.NewString(),
		Certificate:  string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		Key:          string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}, err
}

// listen prefers the last port, so that a vsphere.conf written then stays valid.
func (s *store) listen() (net.Listener, error) {
	listener, err := listenOn(s.identity.Port)
	if err != nil {
		if listener, err = listenOn(0); err != nil {
			return nil, err
		}
	}
	s.identity.Port = listener.Addr().(*net.TCPAddr).Port
	text, err := json.MarshalIndent(s.identity, "", "  ")
	if err == nil {
		err = s.write(identityFile, text)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// write replaces a file whole, so that killing the process cannot leave half of it.
func (s *store) write(name string, text []byte) error {
	if s.isTemporary() {
		return nil
	}
	path := filepath.Join(s.dir, name)
	if err := os.WriteFile(path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// read returns nil for a file that is not there.
func (s *store) read(name string) ([]byte, error) {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
