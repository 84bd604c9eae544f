package manifest

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// webAddress does not quote the URL, which may hold a password.
func webAddress(url *node) []breach {
	return url.breaks(!strings.HasPrefix(url.text, "http://") && !strings.HasPrefix(url.text, "https://"), "")
}

var digestDigits = map[string]int{"md5": 32, "sha1": 40, "sha256": 64, "sha512": 128}

func digestShape(hash *node) []breach {
	value, digits := hash.spelled("value"), digestDigits[hash.spelled("algorithm")]
	if _, err := hex.DecodeString(value); digits == 0 || !hash.has("value") || err == nil && len(value) == digits {
		return nil
	}
	return hash.blame("value", fmt.Sprintf("write its %d hexadecimal digits", digits))
}
