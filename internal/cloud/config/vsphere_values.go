package config

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
)

// The forms that values take in a vsphere.conf, beyond those of package ini.

// These types have commas between their items. In YAML, the first two are lists.
const (
	namesType    = "list of names"
	familiesType = "list of `ipv4`, `ipv6`"
	cidrsType    = "CIDRs, with commas"
)

func items(text string) []string {
	var all []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" && !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

func commaList(target *[]string) ini.Value {
	return ini.Value{Type: namesType, Set: func(text string) error {
		*target = items(text)
		return nil
	}}
}

// noAddresses is fatal, since to go on without the line would give Nodes addresses that nobody chose.
func noAddresses(format string, args ...any) error {
	return ini.Remark{Severity: ini.Fatal, Text: fmt.Sprintf(format, args...)}
}

// noteIfNormalized remarks on a list that only Plumb can read.
func noteIfNormalized(text string, items []string) error {
	if text == strings.Join(items, ",") {
		return nil
	}
	return ini.Remark{Severity: ini.Note, Text: fmt.Sprintf("is read as %q; write it so, or %s may find no address for a Node", strings.Join(items, ","), vspherePredecessor)}
}

func families(target *[]address.Family) ini.Value {
	return ini.Value{Type: familiesType, Set: func(text string) error {
		*target = nil
		names := items(strings.ToLower(text))
		for _, name := range names {
			family := address.Family(name)
			if family != address.IPv4 && family != address.IPv6 {
				return noAddresses("can hold only ipv4 and ipv6, the main one first")
			}
			*target = append(*target, family)
		}
		return noteIfNormalized(text, names)
	}}
}

func nodeCIDRs(target *[]netip.Prefix) ini.Value {
	return ini.Value{Type: cidrsType, Set: func(text string) error {
		*target = nil
		ranges := items(text)
		for i, item := range ranges {
			prefix, err := netip.ParsePrefix(item)
			if err != nil {
				return noAddresses("has no range as item %d; write each as 10.0.0.0/8, or 10.0.0.1/32 for one address, with commas between them", i+1)
			}
			*target = append(*target, prefix.Masked())
		}
		return noteIfNormalized(text, ranges)
	}}
}

func thumbprint(target *string) ini.Value {
	return ini.Value{Type: "thumbprint", Set: func(text string) error {
		digest, err := hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(text))
		if err != nil || !slices.Contains([]int{0, sha1.Size, sha256.Size}, len(digest)) {
			return errors.New("must be the 20 or 32 pairs of hex digits that `govc about.cert -k -thumbprint` prints")
		}
		*target = strings.ReplaceAll(fmt.Sprintf("% X", digest), " ", ":")
		return nil
	}}
}

var (
	hostName     = regexp.MustCompile(`^[\w.-]+$`)
	errNotServer = errors.New("must be a host name or an address, such as vcenter.example.com")
)

// splitServer takes a host, a host and a port, or an HTTPS URL of one. The port is 0 if there is none.
func splitServer(server string) (host string, port int, err error) {
	if _, err := netip.ParseAddr(server); err == nil {
		return server, 0, nil
	}
	u, err := url.Parse("https://" + strings.TrimPrefix(server, "https://"))
	if err != nil || u.User != nil || !slices.Contains([]string{"", "/", "/sdk", "/sdk/"}, u.Path) || u.RawQuery+u.Fragment != "" {
		return "", 0, errNotServer
	}
	if _, err := netip.ParseAddr(u.Hostname()); err != nil && !hostName.MatchString(u.Hostname()) {
		return "", 0, errNotServer
	}
	number, err := strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16)
	if err != nil {
		return "", 0, errNotServer
	}
	return u.Hostname(), int(number), nil
}

// readCACerts joins the PEM files of a list such as PATH. Its error completes a sentence that begins with the key.
func readCACerts(paths string) ([]byte, error) {
	var all []byte
	for _, path := range filepath.SplitList(paths) {
		data, err := readFile(path, maxPEMBytes)
		if err != nil {
			return nil, fmt.Errorf("names a file that cannot be read (%w); correct the path, or mount the file there", err)
		}
		if !x509.NewCertPool().AppendCertsFromPEM(data) {
			return nil, errors.New("names a file that holds no certificate in PEM")
		}
		if all != nil {
			all = append(all, '\n')
		}
		all = append(all, data...)
	}
	return all, nil
}
