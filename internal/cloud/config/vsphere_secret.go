package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WithSecret returns the vCenter with the credentials that a Secret has for it, under one of:
//
//	<server>.username, <server>.password
//	server_<n>, username_<n>, password_<n>
//	<server>.vc-session-manager-url, <server>.vc-session-manager-token
//
// A value loses one final newline. Other keys do no harm, so a mistake for one vCenter does not affect the rest.
// The error names keys, and never a value.
func (v VCenter) WithSecret(data map[string][]byte) (VCenter, error) {
	keys := slices.Sorted(maps.Keys(data))
	value := func(name string) string {
		if i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, name) }); i >= 0 && data[name] == nil {
			name = keys[i]
		}
		return strings.TrimSuffix(string(data[name]), "\n")
	}
	userKey, passwordKey := v.Server+".username", v.Server+".password"
	for _, key := range keys {
		if n, ok := strings.CutPrefix(key, "server_"); ok && v.isNamed(strings.TrimSpace(value(key))) {
			userKey, passwordKey = "username_"+n, "password_"+n
		}
	}
	urlKey, tokenKey := v.Server+".vc-session-manager-url", v.Server+".vc-session-manager-token"

	filled := v
	filled.User, filled.Password, filled.SessionManagerURL, filled.SessionManagerToken = "", "", "", ""
	if value(userKey) != "" && value(passwordKey) != "" {
		filled.User, filled.Password = value(userKey), value(passwordKey)
	}
	if value(urlKey) != "" && value(tokenKey) != "" {
		filled.SessionManagerURL, filled.SessionManagerToken = value(urlKey), value(tokenKey)
	}
	if filled.HasLogin() {
		return filled, nil
	}
	for _, pair := range [][2]string{{userKey, passwordKey}, {passwordKey, userKey}, {urlKey, tokenKey}, {tokenKey, urlKey}} {
		if value(pair[0]) != "" {
			return v, fmt.Errorf("there is %s, but %s is missing or empty", pair[0], pair[1])
		}
	}
	if strings.Contains(v.Server, ":") && !strings.HasPrefix(userKey, "username_") {
		return v, fmt.Errorf("there are no credentials for %s; add server_0 with that address, username_0 and password_0", v.Server)
	}
	return v, fmt.Errorf("there are no credentials for %s among the keys [%s]; add %s and %s", v.Server, strings.Join(keys, " "), userKey, passwordKey)
}

// isNamed reports whether server is this vCenter, however its address is written.
func (v VCenter) isNamed(server string) bool {
	host, port, err := splitServer(server)
	if err != nil || (port != 0 && port != cmp.Or(v.Port, defaultVCenterPort)) {
		return false
	}
	own, _ := netip.ParseAddr(v.Server)
	other, err := netip.ParseAddr(host)
	return strings.EqualFold(host, v.Server) || (err == nil && own == other)
}

// withDirectory is WithSecret for a Secret that is mounted.
func (v VCenter) withDirectory(directory string) (VCenter, error) {
	files, err := os.ReadDir(directory)
	if err != nil {
		return v, err
	}
	data := map[string][]byte{}
	for _, file := range files {
		path := filepath.Join(directory, file.Name())
		// The kubelet's files are links, next to directories of its own.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if data[file.Name()], err = readFile(path, MaxCloudConfBytes); err != nil {
			return v, fmt.Errorf("%s cannot be read (%w)", path, err)
		}
	}
	return v.WithSecret(data)
}
