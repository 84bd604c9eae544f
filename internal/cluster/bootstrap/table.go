package bootstrap

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// Setting is one row of a component's table, with its value in a spec. See api/cluster/v1alpha1/components.go.
type Setting struct {
	// Field is the path under the component, such as leaderElection.leaderElect.
	Field string
	// Flag and ConfigKey say where the value goes. Exactly one is set.
	Flag, ConfigKey string
	Mount           Mount

	form  string
	value reflect.Value
}

// Mount says what a pod needs of a path on the server.
type Mount string

// The values of the tag mount.
const (
	MountFile      Mount = "file"
	MountDirectory Mount = "directory"
	MountLog       Mount = "log"
)

// Settings returns all rows of a component's table, whether or not they have a value.
func Settings[T any](component T) []Setting { return settingsUnder("", reflect.ValueOf(component)) }

func settingsUnder(prefix string, block reflect.Value) (settings []Setting) {
	for field, value := range block.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch flag, key := field.Tag.Get("flag"), field.Tag.Get("config"); {
		case flag != "" || key != "":
			settings = append(settings, Setting{prefix + name, flag, key, Mount(field.Tag.Get("mount")), field.Tag.Get("form"), value})
		case field.Anonymous:
			settings = append(settings, settingsUnder(prefix, value)...)
		case value.Kind() == reflect.Struct:
			settings = append(settings, settingsUnder(prefix+name+".", value)...)
		}
	}
	return settings
}

func (s Setting) isSet() bool { return !s.value.IsZero() }

// separator returns what stands between the items of a list in flags.
func (s Setting) separator() string {
	if s.form == "repeated" {
		return repeat
	}
	return ","
}

// text returns the value as a flag takes it.
func (s Setting) text() string {
	switch value := reflect.Indirect(s.value).Interface().(type) {
	case []string:
		return strings.Join(value, s.separator())
	case map[string]string:
		return pairs(value)
	case api.Duration:
		return value.Duration.String()
	case resource.Quantity:
		return strconv.FormatFloat(float64(value.MilliValue())/1000, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// configValue returns the value as a configuration file takes it.
func (s Setting) configValue() (json.RawMessage, error) {
	switch s.form {
	case "list":
		return encode(splitList(s.text())), nil
	case "thresholds":
		thresholds, ok := splitPairs(s.text(), "<")
		if !ok {
			return nil, errors.New("is not a list of thresholds; write it like memory.available<100Mi,nodefs.available<10%")
		}
		return encode(thresholds), nil
	case "pairs":
		values, ok := splitPairs(s.text(), "=")
		if !ok {
			return nil, errors.New("is not a list of pairs; write each like memory.available=VALUE, with commas between them")
		}
		return encode(values), nil
	case "booleans":
		values, _ := splitPairs(s.text(), "=") // They come from a map.
		booleans := map[string]bool{}
		for name, value := range values {
			booleans[name] = value == "true"
		}
		return encode(booleans), nil
	default:
		return encode(s.value.Interface()), nil
	}
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func splitPairs(text, separator string) (values map[string]string, ok bool) {
	values = map[string]string{}
	for _, pair := range splitList(text) {
		key, value, _ := strings.Cut(pair, separator)
		if key == "" || value == "" {
			return nil, false
		}
		values[key] = value
	}
	return values, true
}

// flags are those of one program. An empty value is no flag.
type flags map[string]string

// repeat separates the values of a flag that is given several times. No argument can contain it.
const repeat = "\x00"

func (f flags) list() (arguments []argument) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		for value := range strings.SplitSeq(f[name], repeat) {
			if value != "" {
				arguments = append(arguments, argument{name, value})
			}
		}
	}
	return arguments
}

// with adds the flags of a component's table, and then its extra ones. A list is added to what the flag has.
func (f flags) with(settings []Setting, extra map[string]string) flags {
	for _, s := range settings {
		if s.Flag == "" || !s.isSet() {
			continue
		}
		items, isList := reflect.TypeAssert[[]string](s.value)
		if !isList || f[s.Flag] == "" {
			f[s.Flag] = s.text()
			continue
		}
		for _, item := range items {
			if !slices.Contains(strings.Split(f[s.Flag], s.separator()), item) {
				f[s.Flag] += s.separator() + item
			}
		}
	}
	maps.Copy(f, extra)
	return f
}

func (f flags) withLease(c api.Controller) flags { return f.with(Settings(c), c.ExtraArgs) }

// configFile holds JSON by the dotted path of its key.
type configFile map[string]json.RawMessage

func (c configFile) with(settings []Setting) configFile {
	for _, s := range settings {
		if s.ConfigKey != "" && s.isSet() {
			c[s.ConfigKey], _ = s.configValue() // A cluster's check has refused a value that has an error.
		}
	}
	return c
}

// MarshalJSON nests the keys.
func (c configFile) MarshalJSON() ([]byte, error) {
	fields, blocks := map[string]json.RawMessage{}, map[string]configFile{}
	for path, value := range c {
		name, rest, isNested := strings.Cut(path, ".")
		if !isNested {
			fields[name] = value
			continue
		}
		if blocks[name] == nil {
			blocks[name] = configFile{}
		}
		blocks[name][rest] = value
	}
	for name, block := range blocks {
		fields[name] = encode(block)
	}
	return json.Marshal(fields)
}
