package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// SubnetFilter returns the test that floating-subnet and floating-subnet-tags stand for. Either may be empty.
//
// name is a glob with * and ?, or a regular expression after ~, for the whole name. tags is a comma list of which
// a subnet needs one, or all after &. A leading ! turns either into its opposite.
func SubnetFilter(name, tags string) (func(name string, tags []string) bool, error) {
	nameMatches, err := nameFilter(name)
	if err != nil {
		return nil, err
	}
	tagsMatch := tagFilter(tags)
	return func(name string, tags []string) bool { return nameMatches(name) && tagsMatch(tags) }, nil
}

var globToRegexp = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func nameFilter(pattern string) (func(string) bool, error) {
	if pattern == "" {
		return func(string) bool { return true }, nil
	}
	pattern, negated := strings.CutPrefix(pattern, "!")
	expression, isRegexp := strings.CutPrefix(pattern, "~")
	if !isRegexp {
		expression = globToRegexp.Replace(regexp.QuoteMeta(pattern))
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("what follows ~ is not a regular expression: %w", err)
	}
	compiled.Longest()
	return func(name string) bool {
		whole := slices.Equal(compiled.FindStringIndex(name), []int{0, len(name)})
		return whole != negated
	}, nil
}

func tagFilter(list string) func([]string) bool {
	if list == "" {
		return func([]string) bool { return true }
	}
	list, negated := strings.CutPrefix(list, "!")
	list, needsAll := strings.CutPrefix(list, "&")
	wanted := strings.Split(list, ",")
	return func(tags []string) bool {
		found := 0
		for _, tag := range wanted {
			if slices.Contains(tags, strings.TrimSpace(tag)) {
				found++
			}
		}
		return (found == len(wanted) || (found > 0 && !needsAll)) != negated
	}
}
