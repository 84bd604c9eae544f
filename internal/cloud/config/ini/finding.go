package ini

import (
	"cmp"
	"errors"
	"slices"

	"plumb.dev/plumb/internal/text/textfile"
)

// Severity says how much a Finding matters.
type Severity string

const (
	// Note needs no action.
	Note Severity = "note"
	// Warning marks something that probably does not do what its author meant.
	Warning Severity = "warning"
	// Error marks a setting that restricts access and cannot be read. The program starts, but exposes nothing new.
	Error Severity = "error"
	// Fatal means that the file cannot work.
	Fatal Severity = "fatal"
)

// Finding is one remark on a file. It never quotes a secret.
type Finding struct {
	File string `json:"file"`
	// Line is zero for a remark on the whole file.
	Line     int      `json:"line,omitempty"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// Place is "file:line", or the file alone.
func (f Finding) Place() string { return textfile.Position{File: f.File, Line: f.Line}.String() }

// String is the finding without its severity.
func (f Finding) String() string { return f.Place() + ": " + f.Message }

// Findings is the report on a file.
type Findings []Finding

// Err returns the first fatal finding, or nil if the file can work.
func (fs Findings) Err() error {
	for _, f := range fs {
		if f.Severity == Fatal {
			return errors.New(f.String())
		}
	}
	return nil
}

// Count returns how many findings have the severity.
func (fs Findings) Count(severity Severity) int {
	n := 0
	for _, f := range fs {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Sorted returns the findings by line, those on the whole file last.
func (fs Findings) Sorted() Findings {
	return slices.SortedStableFunc(slices.Values(fs), func(a, b Finding) int {
		return cmp.Compare(uint(a.Line-1), uint(b.Line-1))
	})
}
