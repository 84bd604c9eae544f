package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// The limits are far above real use. Those on size are checked before anything is parsed,
// since a parser needs a hundred bytes of memory or more for each of a file's tokens.
const (
	// maxInputBytes, maxTokens and maxObjects are for all files together.
	maxInputBytes = 64 << 20
	maxTokens     = 4_000_000
	maxObjects    = 50_000
	maxProblems   = 200
	// These two are for YAML, whose parser holds all of a document at once, and several times over.
	maxDocumentBytes  = 8 << 20
	maxDocumentTokens = 400_000
	// maxKeys bounds one mapping, whose parsing takes quadratic time.
	maxKeys = 1000
	// maxDepth bounds the nesting of a document. Real ones stay below 20.
	maxDepth = 100
	// aliasAllowance is the bytes that aliases may add to one file: far more than sharing templates takes,
	// and far less than aliases of aliases reach within a few lines.
	aliasAllowance = 32 << 20
)

var errTooManyObjects = fmt.Errorf("there are more than %d objects; split them among several owners", maxObjects)

// mostTokens counts words and punctuation, of which a text has at least as many as it has tokens.
func mostTokens(text string) (count int) {
	inWord := false
	for i := range len(text) {
		switch text[i] {
		case '[', ']', '{', '}', ',', ':', '"', '\'', '\n':
			count, inWord = count+1, false
		case ' ', '\t':
			inWord = false
		default:
			if !inWord {
				count, inWord = count+1, true
			}
		}
	}
	return count
}

// checkDocument refuses what is too large to parse as YAML. JSON only comes here if something is wrong with it.
func checkDocument(source string) error {
	if len(source) <= maxDocumentBytes && mostTokens(source) <= maxDocumentTokens {
		return nil
	}
	if start := strings.TrimSpace(source); start[0] != '{' && start[0] != '[' {
		return syntaxErrorf(nil, "a YAML document has more than %d MiB, or %d words and signs; put --- between its objects, or give it as JSON",
			maxDocumentBytes>>20, maxDocumentTokens)
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage))); ok {
		return &syntaxError{1 + strings.Count(source[:broken.Offset], "\n"), "not valid JSON; the file is cut short or damaged here, or nested too deep"}
	}
	return syntaxErrorf(nil, "values are nested more than %d deep, or a mapping has more than %d keys; check that this is a manifest", maxDepth, maxKeys)
}

// checkSize returns the file with which the input passes a limit, and the limit.
func checkSize(files []File) (name string, err error) {
	var tokens, objects int
	for _, file := range files {
		tokens += mostTokens(file.Text)
		if tokens > maxTokens {
			return file.Name, fmt.Errorf("the input has more than %d words and signs; split it among several owners", maxTokens)
		}
		// The items of a typed list need no apiVersion, and are counted when they are loaded.
		objects += strings.Count(file.Text, "apiVersion")
		if objects > maxObjects {
			return file.Name, errTooManyObjects
		}
	}
	return "", nil
}
