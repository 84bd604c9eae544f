package machine

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
)

const nameRoom, windowsNameRoom = 63, 15

// Name derives the VM's name as CAPV does, so that a machine that moves from there keeps its own.
func Name(spec api.VSphereMachineSpec, object string) (name string, err error) {
	name = object
	if spec.Naming.Template != "" {
		if name, err = render(spec.Naming.Template, object); err != nil {
			return "", fmt.Errorf("%w; it can use .machine.name, if, printf, trimSuffix and trunc", err)
		}
	}
	name = trunc(nameRoom, name)
	if spec.OS == api.Windows && len(name) > windowsNameRoom {
		// The end is kept, since that is where the members of a group differ.
		name = strings.TrimSuffix(name[:9], "-") + "-" + trunc(-5, name)
	}
	if name == "" || strings.ContainsAny(name, "%/\\ \t\n") {
		return "", errors.New("it gives a name that is empty or holds a blank, a slash or a percent sign; a VM's name is its host name too")
	}
	return name, nil
}

// render runs a tenant's template inside an operator that others share, so nothing in it may loop or keep growing.
func render(text, object string) (string, error) {
	functions := template.FuncMap{
		"trimSuffix": func(suffix, s string) string { return strings.TrimSuffix(s, suffix) },
		"trunc":      trunc,
		"printf":     shortPrintf,
	}
	for _, name := range []string{"print", "println", "html", "js", "urlquery"} {
		functions[name] = func(...any) (string, error) { return "", errors.ErrUnsupported }
	}
	naming, err := template.New("naming").Option("missingkey=error").Funcs(functions).Parse(text)
	if err != nil {
		return "", err
	}
	if loops(naming.Root) {
		return "", errors.New("range, template and block are not supported")
	}
	var name strings.Builder
	err = naming.Execute(&name, map[string]map[string]string{"machine": {"name": object}})
	return name.String(), err
}

func loops(list *parse.ListNode) bool {
	return list != nil && slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		switch node := node.(type) {
		case *parse.RangeNode, *parse.TemplateNode:
			return true
		case *parse.IfNode:
			return loops(node.List) || loops(node.ElseList)
		case *parse.WithNode:
			return loops(node.List) || loops(node.ElseList)
		default:
			return false
		}
	})
}

// wideVerb matches what could fill megabytes before the result is measured.
var wideVerb = regexp.MustCompile(`%[^a-zA-Z%]*(\d{4}|\*)`)

func shortPrintf(format string, args ...any) (string, error) {
	if wideVerb.MatchString(format) {
		return "", errors.New("a width or a precision must be written out, in at most three digits")
	}
	if text := fmt.Sprintf(format, args...); len(text) <= 512 {
		return text, nil
	}
	return "", errors.New("the result is too long for a name")
}

// trunc keeps the first n bytes, or the last if n is negative.
func trunc(n int, s string) string {
	if n < 0 {
		return s[max(0, len(s)+n):]
	}
	return s[:min(n, len(s))]
}
