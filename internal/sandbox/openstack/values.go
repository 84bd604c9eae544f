package openstack

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

// optional is a request attribute whose absence differs from every value.
type optional[T any] struct {
	set   bool
	value T
}

func given[T any](value T) optional[T] { return optional[T]{true, value} }

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	o.set = true
	return json.Unmarshal(data, &o.value)
}

// assign stores the attribute in dst if the request has it.
func (o optional[T]) assign(dst *T) {
	if o.set {
		*dst = o.value
	}
}

func (o optional[T]) or(fallback T) T {
	o.assign(&fallback)
	return fallback
}

// nullString is a string that is null in JSON when empty.
type nullString string

func (s nullString) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// looseInt is an integer that a client may also send as text.
type looseInt int

func (n *looseInt) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	value, err := strconv.Atoi(text)
	if err != nil {
		return fmt.Errorf("'%s' is not an integer", text)
	}
	*n = looseInt(value)
	return nil
}

// only returns value for a reply field that is shown if cond holds, else nil.
func only[T any](cond bool, value T) *T {
	if !cond {
		return nil
	}
	return &value
}

// The services each write times in their own way.
const (
	wholeSeconds = "2006-01-02T15:04:05Z"
	microseconds = "2006-01-02T15:04:05.000000Z"
	zoneless     = "2006-01-02T15:04:05.000000"
)

// zonelessTime is how Nova and Cinder show a time that may not have come yet.
func zonelessTime(t time.Time) nullString {
	if t.IsZero() {
		return ""
	}
	return nullString(t.Truncate(time.Second).Format(zoneless))
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // never fails
	return b
}

// newHexID returns an id in Keystone's style.
func newHexID() string { return hex.EncodeToString(randomBytes(16)) }

func newUUID() string { return uuid.NewString() }

var uuidPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$`)

// maxText is how many characters fit in most names, descriptions and values.
const maxText = 255

func longerThan(limit int, s string) bool { return utf8.RuneCountInString(s) > limit }

// mapSlice never returns nil, which JSON would show as null.
func mapSlice[T, U any](in []T, convert func(T) U) []U {
	out := make([]U, len(in))
	for i, v := range in {
		out[i] = convert(v)
	}
	return out
}

// cloned returns a copy that is never nil.
func cloned[T any](in []T) []T { return append([]T{}, in...) }

// filtered returns a copy with only the elements that keep accepts.
func filtered[T any](in []T, keep func(T) bool) []T {
	return slices.DeleteFunc(cloned(in), func(v T) bool { return !keep(v) })
}

// without returns a copy that lacks unwanted.
func without[T comparable](in []T, unwanted T) []T {
	return filtered(in, func(v T) bool { return v != unwanted })
}

// sortedSet returns a sorted copy that has each element once.
func sortedSet(in ...string) []string {
	out := cloned(in)
	slices.Sort(out)
	return slices.Compact(out)
}

// sortedByText returns a copy in an order that has nothing to do with the
// order sent, as a database would.
func sortedByText[T any](in []T) []T {
	out := cloned(in)
	slices.SortFunc(out, func(a, b T) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return out
}

// duplicate returns the first element that occurs twice.
func duplicate[T comparable](in []T) (dup T, found bool) {
	seen := make(map[T]bool, len(in))
	for _, v := range in {
		if seen[v] {
			return v, true
		}
		seen[v] = true
	}
	return dup, false
}

// allOf is a test that passes if every one of tests does.
func allOf[T any](tests []func(T) bool) func(T) bool {
	return func(v T) bool {
		for _, test := range tests {
			if !test(v) {
				return false
			}
		}
		return true
	}
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
