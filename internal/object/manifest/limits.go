package manifest

import (
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// The limits are far above real use. Those on size are checked before anything is parsed,
// since a parser needs a hundred bytes of memory or more for each of a file's tokens.
const (
	// maxInputBytes, maxTokens and maxObjects are for all files together.
	maxInputBytes = 64 << 20
	maxTokens     = 4_000_000
	maxObjects    = 50_000
	maxProblems   = 200
)

// Syntax is how manifests are parsed. Real ones are nested less than 20 deep. The limit on aliases is far more than
// sharing templates takes, and far less than aliases of aliases reach within a few lines. As in Kubernetes, null is the same as omitted.
var Syntax = yamldoc.Options{MaxDepth: 100, MaxKeyBytes: 1024, MaxAliasBytes: 32 << 20, DropNullItems: true}

var errTooManyObjects = fmt.Errorf("there are more than %d objects; split them among several owners", maxObjects)

// checkSize returns the file with which the input passes a limit, and the limit.
func checkSize(files []File) (name string, err error) {
	var tokens, objects int
	for _, file := range files {
		tokens += yamldoc.CountTokens(file.Text)
		if tokens > maxTokens {
			return file.Name, fmt.Errorf("the input has more than %d tokens; split it among several owners", maxTokens)
		}
		// The items of a typed list need no apiVersion, and are counted when they are loaded.
		objects += strings.Count(file.Text, "apiVersion")
		if objects > maxObjects {
			return file.Name, errTooManyObjects
		}
	}
	return "", nil
}
