package openstack

import (
	"maps"
	"net/http"
	"regexp"
)

// metadata is a server's or a volume's, the extra specs of a flavor or a type, or a listener's headers.
// Like every map in a row, it is never changed in place.
type metadata map[string]string

// merged returns a copy, never nil, in which the entries of more prevail.
func (m metadata) merged(more metadata) metadata {
	out := metadata{}
	maps.Copy(out, m)
	maps.Copy(out, more)
	return out
}

func (m metadata) without(key string) metadata {
	out := m.merged(nil)
	delete(out, key)
	return out
}

func (m metadata) includes(part metadata) bool {
	for key, want := range part {
		if have, ok := m[key]; !ok || have != want {
			return false
		}
	}
	return true
}

func (m metadata) check(keys *regexp.Regexp) error {
	for key, value := range m {
		if !keys.MatchString(key) {
			return schemaError("metadata", key, "'%s' does not match any of the regexes: '%s'", key, keys)
		}
		if err := checkLength(key, value, maxText); err != nil {
			return err
		}
	}
	return nil
}

// decodeMetadataItem reads the body of a PUT to …/metadata/{key}.
func (c *call) decodeMetadataItem() (metadata, error) {
	item, err := decodeMember[metadata](c, "meta")
	if _, ok := item[c.param("key")]; err == nil && (!ok || len(item) != 1) {
		err = badRequest("Request body and URI mismatch")
	}
	return item, err
}

func (c *call) mergeExtraSpecs(specs *metadata) (reply, error) {
	more, err := decodeMember[metadata](c, "extra_specs")
	if err != nil {
		return reply{}, err
	}
	*specs = specs.merged(more)
	return enveloped(http.StatusOK, "extra_specs", more)
}

func (c *call) dropExtraSpec(specs *metadata, status int) (reply, error) {
	key := c.param("key")
	if _, ok := (*specs)[key]; !ok {
		return reply{}, notFound("%s has no extra specs with key %s.", c.param("id"), key)
	}
	*specs = specs.without(key)
	return bodiless(status)
}
