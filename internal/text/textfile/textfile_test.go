package textfile

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for _, tc := range []struct {
		name, in, want string
		badLine        int
	}{
		{name: "empty"},
		{name: "plain", in: "a: é\n", want: "a: é\n"},
		{name: "byte order mark", in: "\xEF\xBB\xBFa\n", want: "a\n"},
		{name: "CRLF and CR", in: "a\r\nb\rc", want: "a\nb\nc"},
		{name: "UTF-16LE", in: "\xFF\xFEa\x00\r\x00\n\x00\xE9\x00", want: "a\né"},
		{name: "UTF-16BE with a surrogate pair", in: "\xFE\xFF\x00a\xD8\x3D\xDE\x00", want: "a😀"},
		{name: "UTF-16 without a mark", in: "a\x00b\x00", badLine: 1},
		{name: "a replacement character that was typed", in: "a\uFFFD", want: "a\uFFFD"},
		{name: "UTF-16 cut short", in: "\xFF\xFEa\x00\n\x00b", badLine: 2},
		{name: "half a surrogate pair", in: "\xFE\xFF\xD8\x3D\x00a", badLine: 1},
		{name: "UTF-32", in: "\xFF\xFE\x00\x00a\x00\x00\x00", badLine: 1},
		{name: "Latin-1", in: "a\nb\ncaf\xE9\n", badLine: 3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := Decode("f", []byte(tc.in))
			badLine := 0
			if err != nil {
				badLine = err.Line
			}
			if got != tc.want || badLine != tc.badLine {
				t.Errorf("got %q, %v; want %q, bad line %d", got, err, tc.want, tc.badLine)
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xFF\xFEa\x00\r\x00\n\x00\x3D\xD8\x00\xDE"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Decode("f", data); err == nil && (!utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00")) {
			t.Errorf("got %q", text)
		}
	})
}
