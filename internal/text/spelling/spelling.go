// Package spelling finds what a mistyped word was meant to be.
package spelling

import (
	"fmt"
	"strings"
)

// Suggest returns the candidate that word most likely stands for, or "" if
// none is close. Case, '-' and '_' are ignored, and among equally close
// candidates the first wins.
func Suggest(word string, candidates []string) string {
	typed := fold(word)
	// One typo in three letters, and never more than three: beyond that a
	// suggestion is more often noise than help.
	best, limit := "", min(len(typed)/3, 3)
	for _, candidate := range candidates {
		known := fold(candidate)
		if len(known) > len(typed)+limit || len(typed) > len(known)+limit {
			continue
		}
		if d := distance(typed, known); d <= limit {
			best, limit = candidate, d-1
		}
	}
	if best == "" {
		return complete(string(typed), candidates)
	}
	return best
}

// Hint ends a message about an unknown word with the likely candidate, or else with all of them.
func Hint(word string, candidates []string) string {
	if likely := Suggest(word, candidates); likely != "" {
		return fmt.Sprintf("did you mean %q?", likely)
	}
	return "use one of " + strings.Join(candidates, ", ")
}

// complete finds the candidate that typed is more than half of, as "flavor"
// is of "flavorRef".
func complete(typed string, candidates []string) string {
	for _, candidate := range candidates {
		if known := string(fold(candidate)); strings.HasPrefix(known, typed) && 2*len(typed) > len(known) {
			return candidate
		}
	}
	return ""
}

var separators = strings.NewReplacer("-", "", "_", "")

func fold(word string) []rune {
	return []rune(separators.Replace(strings.ToLower(word)))
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitute := previous[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
