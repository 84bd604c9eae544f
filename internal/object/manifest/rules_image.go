package manifest

import (
	"encoding/hex"
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// webAddress does not quote the URL, which may hold a password.
func webAddress(url *yamldoc.Node) []violation {
	return violatedIf(url, !strings.HasPrefix(url.Text, "http://") && !strings.HasPrefix(url.Text, "https://"), "")
}

var digestDigits = map[string]int{"md5": 32, "sha1": 40, "sha256": 64, "sha512": 128}

func digestShape(hash *yamldoc.Node) []violation {
	value, digits := hash.TextOf("value"), digestDigits[hash.TextOf("algorithm")]
	if _, err := hex.DecodeString(value); digits == 0 || !hash.Has("value") || (err == nil && len(value) == digits) {
		return nil
	}
	return violationAt(hash, "value", fmt.Sprintf("write its %d hexadecimal digits", digits))
}
