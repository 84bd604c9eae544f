package cloudconfig

import (
	"errors"

	"plumb.dev/plumb/internal/cloudconfig/ini"
)

// LoadVSphereConf reads a vsphere.conf.
func LoadVSphereConf(path string, getenv func(string) string) (*VSphereConf, Findings) {
	conf, reading := OpenVSphereConf(path, getenv)
	return conf, reading.Findings
}

// OpenVSphereConf is LoadVSphereConf with the line of each setting.
func OpenVSphereConf(path string, _ func(string) string) (*VSphereConf, *ini.Reading) {
	_, r := unusable(path, "vsphere.conf is not read yet")
	return &VSphereConf{}, r
}

// WithSecret takes the credentials from a Secret.
func (v VCenter) WithSecret(map[string][]byte) (VCenter, error) { return v, errors.ErrUnsupported }

// LoadVCenters finds the vCenters of the command line.
func LoadVCenters(string, func(string) string) (vcenters []VSphereEntry, warnings []string, err error) {
	return nil, nil, nil
}

func splitServer(server string) (string, int, error) { return server, 0, nil }
