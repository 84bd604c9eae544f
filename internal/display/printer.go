// Package display formats plans, progress, results and tables, for terminals, pipes and programs.
//
// Names and reasons come from a cloud that others can write to, so all text passes through clean
// before it is styled or printed.
package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"golang.org/x/term"
	"sigs.k8s.io/yaml"
)

// Printer writes to one stream in the way that suits it: wrapped and in colour on a terminal,
// and to a pipe plainly, one thought a line.
type Printer struct {
	w   io.Writer
	err error
	// width is zero where lines are not wrapped.
	width int
	// live says that lines can be redrawn.
	live bool

	plain, bold, faint, green, yellow, red lipgloss.Style
}

// NewPrinter returns a Printer for w that honours NO_COLOR, TERM=dumb and COLUMNS.
func NewPrinter(w io.Writer, getenv func(string) string) *Printer {
	p := &Printer{w: w, live: IsTerminal(w) && getenv("TERM") != "dumb"}
	p.width, _ = p.size()
	if p.width == 0 {
		columns, _ := strconv.Atoi(getenv("COLUMNS"))
		p.width = max(columns, 0)
	}
	renderer := lipgloss.NewRenderer(w)
	renderer.SetColorProfile(termenv.Ascii)
	if p.live && getenv("NO_COLOR") == "" {
		renderer.SetColorProfile(termenv.ANSI)
	}
	p.plain = renderer.NewStyle()
	p.bold, p.faint = p.plain.Bold(true), p.plain.Faint(true)
	p.green = p.plain.Foreground(lipgloss.ANSIColor(termenv.ANSIGreen))
	p.yellow = p.plain.Foreground(lipgloss.ANSIColor(termenv.ANSIYellow))
	p.red = p.plain.Foreground(lipgloss.ANSIColor(termenv.ANSIRed))
	return p
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// IsTerminal reports whether p prints to a terminal.
func (p *Printer) IsTerminal() bool { return IsTerminal(p.w) }

// size is the terminal's at this moment, or zero.
func (p *Printer) size() (width, height int) {
	if f, ok := p.w.(*os.File); ok {
		if width, height, err := term.GetSize(int(f.Fd())); err == nil {
			return width, height
		}
	}
	return 0, 0
}

// Write passes text through as it is.
func (p *Printer) Write(text []byte) (int, error) {
	n, err := p.w.Write(text)
	p.fail(err)
	return n, err
}

func (p *Printer) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Err returns the first failure to print, such as a full disk.
func (p *Printer) Err() error { return p.err }

// Say prints a sentence.
func (p *Printer) Say(text string) { p.line(p.plain, "", text) }

// Aside prints a sentence that should not draw the eye.
func (p *Printer) Aside(text string) { p.line(p.faint, "", text) }

// Warn prints a warning.
func (p *Printer) Warn(text string) { p.labelled(p.yellow, "Warning:", text) }

// Error prints each line of an error as one of its own.
func (p *Printer) Error(err error) {
	for text := range strings.Lines(err.Error()) {
		p.labelled(p.red, "Error:", strings.TrimSpace(text))
	}
}

// JSON prints a value as indented JSON.
func (p *Printer) JSON(value any) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	p.fail(encoder.Encode(value))
	// JSON itself escapes only the controls that come before the space.
	fmt.Fprint(p, escape(text.String(), func(r rune) bool { return r > ' ' && isTerminalControl(r) }, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }))
}

// YAML prints a value as YAML, by its JSON names.
func (p *Printer) YAML(value any) {
	text, err := yaml.Marshal(value)
	// The encoder leaves some such characters as they are, and JSON is YAML too.
	p.fail(err)
	if bytes.ContainsFunc(text, func(r rune) bool { return r > ' ' && isTerminalControl(r) }) {
		p.JSON(value)
		return
	}
	fmt.Fprintf(p, "%s", text)
}

func (p *Printer) blank() { fmt.Fprintln(p) }

// line prints text after a prefix, with further lines set in as far as the first.
func (p *Printer) line(style lipgloss.Style, prefix, text string) {
	p.hanging(style, prefix, strings.Repeat(" ", lipgloss.Width(prefix)), text)
}

func (p *Printer) hanging(style lipgloss.Style, first, rest, text string) {
	for _, line := range wrap(clean(text), first, rest, p.width) {
		fmt.Fprintln(p, style.Render(line))
	}
}

// labelled prints text after a word that alone has the style.
func (p *Printer) labelled(style lipgloss.Style, label, text string) {
	for _, line := range wrap(clean(text), style.Render(label)+" ", "  ", p.width) {
		fmt.Fprintln(p, line)
	}
}

// wrap breaks text at spaces only, so that names, ids and flags can still be copied and searched for.
func wrap(text, first, rest string, width int) []string {
	if width == 0 {
		return []string{first + text}
	}
	var lines []string
	line := first
	for i, word := range strings.Split(text, " ") {
		switch {
		case i == 0:
			line += word
		case lipgloss.Width(line)+1+lipgloss.Width(word) > width:
			lines, line = append(lines, line), rest+word
		default:
			line += " " + word
		}
	}
	return append(lines, line)
}

// isTerminalControl reports whether a character could move the cursor, change the terminal or reorder a line.
func isTerminalControl(r rune) bool {
	return (r < ' ' || r > '~') && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func clean(text string) string {
	return escape(text, isTerminalControl, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escape(text string, unsafe func(rune) bool, escapeRune func(rune) string) string {
	var b strings.Builder
	for _, r := range text {
		if unsafe(r) {
			b.WriteString(escapeRune(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// count gives "1 change" or "2 changes".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}
