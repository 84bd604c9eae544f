package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// decode fills value from the member key of a JSON object, or from the whole object if key is empty.
func decode[T any](body []byte, key string, value *T) error {
	if key != "" {
		return decodeMembers(body, key, nil, func(decoder *json.Decoder) (bool, error) {
			var found *T // stays nil for a null
			err := decoder.Decode(&found)
			if found != nil {
				*value = *found
			}
			return found != nil, err
		})
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return errNoObject
	}
	return json.Unmarshal(body, value)
}

var errNoObject = errors.New("it is not a JSON object")

// decodeMembers walks a JSON object once. The member key must be there, and is for read, which reports whether
// it is other than null. Those named in extras go to the pointers given, and the rest are skipped.
func decodeMembers(body []byte, key string, extras map[string]any, read func(*json.Decoder) (bool, error)) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errNoObject
	}
	found := false
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch name, _ := token.(string); {
		case name == key:
			found, err = read(decoder)
		case extras[name] != nil:
			err = decoder.Decode(extras[name])
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return errors.New("it ends too soon")
	}
	if !found {
		return fmt.Errorf("it has no %q", key)
	}
	return nil
}
