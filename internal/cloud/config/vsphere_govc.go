package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// LoadVCenters finds the vCenters of the command line, and the operator's own: those of the vsphere.conf at
// configPath, else the one of GOVC_URL, else none. Each comes with a login.
func LoadVCenters(configPath string, getenv func(string) string) (vcenters []VSphereEntry, warnings []string, err error) {
	if configPath == "" {
		return fromGovc(getenv)
	}
	conf, reading := OpenVSphereConf(configPath, getenv)
	warnings = warningsOf(reading.Findings)
	if err := reading.Findings.Err(); err != nil {
		return nil, warnings, err
	}
	if err := CheckGovcAgrees(conf.VCenters, getenv); err != nil {
		return nil, warnings, fmt.Errorf("%s: %w", configPath, err)
	}
	for i, entry := range conf.VCenters {
		if conf.VCenters[i].VCenter, err = entry.WithoutCluster(getenv); err != nil {
			return nil, warnings, fmt.Errorf("%s: %w", configPath, err)
		}
	}
	return conf.VCenters, warnings, nil
}

// CheckGovcAgrees refuses GOVC_* variables that are for another vCenter or datacenter than a file's entries.
// It would be unclear which is meant, and GOVC_PASSWORD could be sent to the wrong vCenter.
func CheckGovcAgrees(entries []VSphereEntry, getenv func(string) string) error {
	const advice = "unset the GOVC_* variables, or use a new shell"
	if text := getenv("GOVC_URL"); text != "" {
		named, err := parseGovcURL(text)
		if err != nil {
			return err
		}
		matching := slices.DeleteFunc(slices.Clone(entries), func(e VSphereEntry) bool { return !e.isNamed(named.Address()) })
		if len(matching) == 0 {
			return fmt.Errorf("GOVC_URL names the vCenter %s, but the file has only %s; %s", named.Address(), addresses(entries), advice)
		}
		entries = matching
	}
	datacenter := getenv("GOVC_DATACENTER")
	hasDatacenter := func(e VSphereEntry) bool {
		return len(e.Datacenters) == 0 || slices.ContainsFunc(e.Datacenters, func(own string) bool { return filepath.Base(own) == filepath.Base(datacenter) })
	}
	if datacenter != "" && !slices.ContainsFunc(entries, hasDatacenter) {
		return fmt.Errorf("GOVC_DATACENTER is %q, which is not among the file's datacenters; %s", datacenter, advice)
	}
	return nil
}

// WithoutCluster returns the login for a caller that cannot read the entry's Secret: GOVC_USERNAME and GOVC_PASSWORD are used instead.
func (e VSphereEntry) WithoutCluster(getenv func(string) string) (VCenter, error) {
	v := e.VCenter
	if v.HasLogin() {
		return v, nil
	}
	v.User, v.Password = "", ""
	if err := v.takeGovcUser(getenv); err != nil {
		return v, err
	}
	if !v.HasLogin() {
		return v, fmt.Errorf("the credentials for %s are in the Kubernetes Secret %s, which only the cloud controller manager reads; "+
			"set GOVC_USERNAME and GOVC_PASSWORD", v.Server, e.Secret)
	}
	return v, nil
}

// fromGovc reads the variables as govc does.
func fromGovc(getenv func(string) string) ([]VSphereEntry, []string, error) {
	if getenv("GOVC_URL") == "" {
		return nil, nil, nil
	}
	v, err := parseGovcURL(getenv("GOVC_URL"))
	if err != nil {
		return nil, nil, err
	}
	if datacenter := getenv("GOVC_DATACENTER"); datacenter != "" {
		v.Datacenters = []string{datacenter}
	}
	if err := v.takeGovcUser(getenv); err != nil {
		return nil, nil, err
	}
	var warnings []string
	switch hasCertificate := getenv("GOVC_CERTIFICATE") != ""; {
	case v.HasLogin() && hasCertificate:
		warnings = append(warnings, "GOVC_CERTIFICATE is ignored, because a user and a password come first")
	case hasCertificate:
		err = v.takeGovcCertificate(getenv)
	case !v.HasLogin():
		err = fmt.Errorf("GOVC_URL names %s, but there is no login for it; set GOVC_USERNAME and GOVC_PASSWORD", v.Server)
	}
	if err != nil {
		return nil, warnings, err
	}

	switch strings.ToLower(getenv("GOVC_INSECURE")) {
	case "1", "true":
		v.Insecure = true
	case "", "0", "false":
	default:
		warnings = append(warnings, "GOVC_INSECURE counts only if it is 1 or true, so the certificate is still checked")
	}
	if !v.Insecure {
		if v.CACert, err = readCACerts(getenv("GOVC_TLS_CA_CERTS")); err != nil {
			return nil, warnings, fmt.Errorf("GOVC_TLS_CA_CERTS %w", err)
		}
		if err := v.takeKnownHost(getenv("GOVC_TLS_KNOWN_HOSTS")); err != nil {
			return nil, warnings, err
		}
	}
	return []VSphereEntry{{VCenter: v, Name: v.Server}}, warnings, nil
}

// parseGovcURL never quotes the URL, since a password may be anywhere in one that is wrong.
func parseGovcURL(text string) (VCenter, error) {
	if strings.HasPrefix(text, "http://") {
		return VCenter{}, errors.New("GOVC_URL must use https, so that the password is not sent in the clear")
	}
	unreadable := errors.New("GOVC_URL must be like vcenter.example.com or https://user:password@vcenter.example.com/sdk; " +
		`put a user or password with any of \ / ? # % or a space in GOVC_USERNAME and GOVC_PASSWORD`)
	u, err := url.Parse("https://" + strings.TrimPrefix(text, "https://"))
	if err != nil {
		return VCenter{}, unreadable
	}
	v := VCenter{User: u.User.Username(), Attempts: defaultAttempts}
	v.Password, _ = u.User.Password()
	u.User = nil
	if v.Server, v.Port, err = splitServer(u.String()); err != nil {
		return VCenter{}, unreadable
	}
	v.Port = cmp.Or(v.Port, defaultVCenterPort)
	return v, nil
}

// takeGovcUser takes each variable for the path of a file with the value, if there is such a file.
func (v *VCenter) takeGovcUser(getenv func(string) string) error {
	take := func(target *string, variable string) error {
		data, err := readFile(getenv(variable), MaxCloudConfBytes)
		switch {
		case errors.Is(err, fs.ErrPermission):
			return fmt.Errorf("%s names a file that may not be read", variable)
		case err == nil:
			*target = strings.TrimSpace(string(data))
		default:
			*target = cmp.Or(getenv(variable), *target)
		}
		return nil
	}
	return errors.Join(take(&v.User, "GOVC_USERNAME"), take(&v.Password, "GOVC_PASSWORD"))
}

func (v *VCenter) takeGovcCertificate(getenv func(string) string) error {
	certificate, err := readFile(getenv("GOVC_CERTIFICATE"), maxPEMBytes)
	if err != nil {
		return fmt.Errorf("GOVC_CERTIFICATE must name a file that can be read (%w)", err)
	}
	key, err := readFile(getenv("GOVC_PRIVATE_KEY"), maxPEMBytes)
	if err != nil {
		return fmt.Errorf("GOVC_CERTIFICATE needs GOVC_PRIVATE_KEY, which must name a file that can be read (%w)", err)
	}
	if _, err := tls.X509KeyPair(certificate, key); err != nil {
		return errors.New("GOVC_CERTIFICATE and GOVC_PRIVATE_KEY must name a certificate and its key, in PEM")
	}
	v.User, v.Password = string(certificate), string(key)
	return nil
}

// takeKnownHost finds the last line "host[:port] thumbprint" for this vCenter. A file that does not exist has none.
func (v *VCenter) takeKnownHost(paths string) error {
	for _, path := range filepath.SplitList(paths) {
		data, err := readFile(path, maxPEMBytes)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("GOVC_TLS_KNOWN_HOSTS names a file that cannot be read (%w)", err)
		}
		for i, line := range strings.Split(string(asText(data)), "\n") {
			server, digest, _ := strings.Cut(strings.TrimSpace(line), " ")
			host, port, _ := splitServer(server)
			if !v.isNamed(host) || cmp.Or(port, defaultVCenterPort) != v.Port {
				continue
			}
			if err := thumbprint(&v.Thumbprint).Set(digest); err != nil {
				return fmt.Errorf("%s:%d: the thumbprint %w", path, i+1, err)
			}
		}
	}
	return nil
}
