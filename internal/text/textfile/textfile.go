// Package textfile reads text as editors and shells on any system save it, and names positions in it.
package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Position is a place in the input. Line counts from 1, and is 0 for a file as a whole.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error says where and why a file cannot be read. It never quotes the content, which may be secret.
type Error struct {
	Position
	Message string
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Message }

// Decode returns a file's data as UTF-8 with "\n" line ends and no byte order mark.
// It reads UTF-8, and UTF-16 that has a byte order mark. Anything else is an error:
// guessing at a legacy code page would silently change names and passwords.
func Decode(name string, data []byte) (string, *Error) {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data)) // Bad input gives U+FFFD, not an error.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return text, nil
	}
	if i := strings.IndexAny(text, "\x00\uFFFD"); i >= 0 {
		at := Position{name, 1 + strings.Count(text[:i], "\n")}
		return "", &Error{at, "neither UTF-8 nor UTF-16 with a byte order mark; save the file as UTF-8"}
	}
	return text, nil
}
