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
		return decodeMembers(body, key, value, nil)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return errNoObject
	}
	return json.Unmarshal(body, value)
}

var errNoObject = errors.New("it is not a JSON object")

// decodeMembers walks a JSON object once. The member key must be there, and goes straight into value.
// Those named in extras go to the pointers given, and the rest are skipped.
func decodeMembers[T any](body []byte, key string, value *T, extras map[string]any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errNoObject
	}
	var found *T // stays nil for a null, which must not pass for an empty list
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string)
		target := extras[name]
		if name == key {
			target = &found
		} else if target == nil {
			target = new(json.RawMessage)
		}
		if err := decoder.Decode(target); err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return errors.New("it ends too soon")
	}
	if found == nil {
		return fmt.Errorf("it has no %q", key)
	}
	*value = *found
	return nil
}
