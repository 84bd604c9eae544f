package guestinfo

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"unicode/utf8"
)

// The keys of extraConfig that a guest reads. Each has a sibling, with EncodingSuffix, that names its encoding.
const (
	MetadataKey    = "guestinfo.metadata"
	UserDataKey    = "guestinfo.userdata"
	IgnitionKey    = "guestinfo.ignition.config.data"
	EncodingSuffix = ".encoding"
)

// The formats of user data.
const (
	CloudConfig = "cloud-config"
	Ignition    = "ignition"
)

// UserData returns the extraConfig that hands data to the guest, and none for no data. An empty format is
// CloudConfig. Data that is already in base64 is unwrapped first. No error quotes the data, which is secret.
func UserData(data []byte, format string) (map[string]string, error) {
	data = unwrap(data)
	switch {
	case format != "" && format != CloudConfig && format != Ignition:
		return nil, errors.New("the format of user data must be cloud-config or ignition")
	case len(data) == 0:
		return nil, nil
	case !readable(data):
		return nil, errors.New("the user data is neither UTF-8 text nor compressed with gzip, so the guest could not read it")
	case format != Ignition:
		return Encode(UserDataKey, data), nil
	case !gzipped(data) && !json.Valid(data):
		return nil, errors.New("the user data is not JSON, which Ignition needs; convert a Butane config with butane first")
	default:
		return Encode(IgnitionKey, data), nil
	}
}

// Encode returns the extraConfig that holds data under key: the value, and its encoding.
func Encode(key string, data []byte) map[string]string {
	encoding := "base64"
	if gzipped(data) {
		encoding = "gzip+base64" // cloud-init wants text once it has decoded a value
	}
	return map[string]string{key: base64.StdEncoding.EncodeToString(data), key + EncodingSuffix: encoding}
}

// unwrap takes off every layer of base64. A word that only happens to be base64 decodes to noise, and is kept.
func unwrap(data []byte) []byte {
	for len(data) > 0 {
		inner, err := base64.StdEncoding.AppendDecode(nil, data)
		if err != nil || !readable(inner) {
			break
		}
		data = inner
	}
	return data
}

func readable(data []byte) bool { return gzipped(data) || utf8.Valid(data) }

func gzipped(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }
