package openstack

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const portFile = "port"

// Server is a Cloud that listens on the loopback interface.
type Server struct {
	*Cloud
	// URL is the root of all services, such as http://127.0.0.1:40123.
	URL string

	http *http.Server
}

// Start serves a new Cloud on 127.0.0.1. With a Dir it prefers the port that
// it used last time, so that a clouds.yaml written then stays valid.
func Start(opts Options) (*Server, error) {
	cloud, err := New(opts)
	if err != nil {
		return nil, err
	}
	listener, err := listen(opts.Dir, opts.Port)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandbox: %w", err), cloud.Close())
	}
	s := &Server{
		Cloud: cloud,
		URL:   "http://" + listener.Addr().String(),
		http:  &http.Server{Handler: cloud, ReadHeaderTimeout: time.Minute},
	}
	go func() { _ = s.http.Serve(listener) }() // ends with Close
	return s, nil
}

func listen(dir string, chosen int) (net.Listener, error) {
	on := func(port int) (*net.TCPListener, error) {
		return net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	}
	if dir == "" || chosen != 0 {
		return on(chosen)
	}
	path := filepath.Join(dir, portFile)
	text, _ := os.ReadFile(path) // without a usable file, any port will do
	last, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	listener, err := on(last)
	if err != nil {
		if listener, err = on(0); err != nil {
			return nil, err
		}
	}
	port := listener.Addr().(*net.TCPAddr).Port
	if err := os.WriteFile(path, fmt.Appendln(nil, port), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Close stops listening, drops open connections and closes the Cloud.
func (s *Server) Close() error {
	return errors.Join(s.http.Close(), s.Cloud.Close())
}

// CloudsYAML returns a clouds.yaml with three clouds:
//
//   - sandbox, the user demo, an ordinary member of the project demo;
//   - sandbox-admin, whose lists span all projects;
//   - sandbox-reader, which sees what sandbox sees and may change nothing.
//
// The last is an application credential of demo's with the reader role alone,
// because another user would not see demo's key pairs.
func (s *Server) CloudsYAML() []byte {
	return fmt.Appendf(nil, `clouds:
  sandbox:
    region_name: %[2]s
    identity_api_version: 3
    auth:
      auth_url: %[1]s
      username: demo
      password: %[3]s
      project_name: demo
      user_domain_name: Default
      project_domain_name: Default
  sandbox-admin:
    region_name: %[2]s
    identity_api_version: 3
    auth:
      auth_url: %[1]s
      username: admin
      password: %[3]s
      project_name: admin
      user_domain_name: Default
      project_domain_name: Default
  sandbox-reader:
    region_name: %[2]s
    identity_api_version: 3
    auth_type: v3applicationcredential
    auth:
      auth_url: %[1]s
      application_credential_id: %[4]s
      application_credential_secret: %[3]s
`, s.URL+"/identity/v3", region, password, readerCredentialID)
}

// CloudConf returns a cloud.conf for the user demo, for the cloud controller manager.
func (s *Server) CloudConf() []byte {
	return fmt.Appendf(nil, `[Global]
auth-url=%s
region=%s
username=demo
password=%s
tenant-name=demo
domain-name=Default
`, s.URL+"/identity/v3", region, password)
}
