// Package textfile reads text as editors and shells on any system save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// Error says where a file stops being text. It never quotes the content,
// which may be secret.
type Error struct {
	Line int
}

// ErrEncoding is what every Error wraps.
var ErrEncoding = errors.New("not UTF-8 or UTF-16 text; save the file as UTF-8")

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, ErrEncoding) }

func (e *Error) Unwrap() error { return ErrEncoding }

// Decode returns data as UTF-8 with "\n" line ends and no byte order mark.
// It reads UTF-8 and UTF-16 of either byte order. Anything else is an *Error:
// guessing at a legacy code page would change names and passwords in silence.
func Decode(data []byte) ([]byte, error) {
	if order := utf16Order(data); order != nil {
		data = fromUTF16(data, order)
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	line := 0
	for text := range bytes.Lines(data) {
		line++
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return nil, &Error{Line: line}
		}
	}
	return data, nil
}

// utf16Order recognises UTF-16 by its byte order mark, or by the zero half of
// a leading ASCII character. It returns nil for anything else.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 ends its result with an invalid byte where data is malformed, so
// that one check finds the line for both encodings.
func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	const invalid = 0xFF
	text := make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return append(text, invalid)
			}
			r = utf16.DecodeRune(r, rune(order.Uint16(data)))
			if r == utf8.RuneError {
				return append(text, invalid)
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		return append(text, invalid)
	}
	return text
}
