package ini

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"plumb.dev/plumb/internal/text/spelling"
)

// Value says how a key's text is read, and where it goes.
type Value struct {
	// Type names the form of the text, for the reference.
	Type string
	// Set stores the text, unless it returns an error other than a Remark.
	// The error completes a sentence that begins with the key, and never quotes the text.
	Set func(text string) error
	// Bare, if set, gives meaning to the key without "=".
	Bare func() error
	// Repeats says that each line adds to the value.
	Repeats bool
}

// Remark is the error of a Value that took its text, and has something to say about it.
type Remark struct {
	Severity Severity
	Text     string
}

func (r Remark) Error() string { return r.Text }

// AsRemark returns the Remark that err is, if it is one.
func AsRemark(err error) (Remark, bool) { return errors.AsType[Remark](err) }

// Warn returns a Remark with the severity Warning.
func Warn(text string) error { return Remark{Warning, text} }

// Then has check look at each text that the value has taken.
func (v Value) Then(check func(text string) error) Value {
	set := v.Set
	v.Set = func(text string) error {
		if err := set(text); err != nil {
			return err
		}
		return check(text)
	}
	return v
}

// String takes any text.
func String[S ~string](target *S) Value {
	return Value{Type: "text", Set: func(text string) error {
		*target = S(text)
		return nil
	}}
}

// List gains one item a line. The key alone empties it.
func List(target *[]string) Value {
	return Value{
		Type: "text, one a line", Repeats: true,
		Set: func(text string) error {
			*target = append(*target, text)
			return nil
		},
		Bare: func() error {
			*target = nil
			return nil
		},
	}
}

// Bool takes gcfg's words for true and false. The key alone means true.
func Bool(target *bool) Value {
	set := func(text string) error {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			*target = true
		case "false", "no", "off", "0":
			*target = false
		default:
			return errors.New("must be true or false")
		}
		return nil
	}
	return Value{Type: "boolean", Set: set, Bare: func() error { return set("true") }}
}

// Int takes a decimal or 0x number within bounds.
func Int(target *int, least, most int) Value {
	return Value{Type: "number", Set: func(text string) error {
		text = strings.TrimSpace(text)
		base := 10 // a leading zero does not mean octal
		if strings.HasPrefix(strings.TrimPrefix(text, "-"), "0x") {
			base = 0
		}
		n, err := strconv.ParseInt(text, base, 0)
		switch {
		case err != nil:
			return errors.New("must be a whole number")
		case int(n) < least || int(n) > most:
			return fmt.Errorf("must be from %d to %d", least, most)
		}
		*target = int(n)
		return nil
	}}
}

// Duration takes a time with a unit, of at least least.
func Duration(target *time.Duration, least time.Duration) Value {
	return Value{Type: "duration", Set: func(text string) error {
		d, err := time.ParseDuration(text)
		switch {
		case err != nil:
			return errors.New("must be a time with a unit, such as 5s or 1m")
		case d < least:
			return fmt.Errorf("must be at least %s", least)
		}
		*target = d
		return nil
	}}
}

// Choice takes one of choices, or nothing.
func Choice(target *string, choices ...string) Value {
	return Value{Type: "`" + strings.Join(choices, "`, `") + "`", Set: func(text string) error {
		if text == "" || slices.Contains(choices, text) {
			*target = text
			return nil
		}
		return errors.New("must be one of " + strings.Join(choices, ", ") + Hint(text, choices))
	}}
}

// Hint is " (did you mean x?)" if text is close to one of choices, and else empty.
func Hint(text string, choices []string) string {
	if suggestion := spelling.Suggest(text, choices); suggestion != "" {
		return " (did you mean " + suggestion + "?)"
	}
	return ""
}

// Unused takes anything and stores nothing. Unless it is empty, why is the remark on each use.
func Unused(severity Severity, why string) Value {
	remark := func() error {
		if why == "" {
			return nil
		}
		return Remark{severity, why}
	}
	return Value{Type: "no effect", Set: func(string) error { return remark() }, Bare: remark}
}
