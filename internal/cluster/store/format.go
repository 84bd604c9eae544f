package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// format is the version of the objects that this Plumb writes, and the highest that it reads.
const format = 2

type pointerObject struct {
	Format int    `yaml:"format"`
	ID     string `yaml:"id"`
}

type revisionObject struct {
	Format int `yaml:"format"`
	// Write is random, so that two writers of the same change can tell whose was stored.
	Write         string           `yaml:"write"`
	Removing      bool             `yaml:"removing,omitempty"`
	Name          text             `yaml:"name"`
	Owner         text             `yaml:"owner"`
	ProjectDigest text             `yaml:"home"`
	EtcdSeed      text             `yaml:"founder,omitempty"`
	AddonsDigest  text             `yaml:"addons,omitempty"`
	Status        Status           `yaml:"status,omitempty"`
	Documents     []documentObject `yaml:"documents"`
}

type documentObject struct {
	Kind text `yaml:"kind"`
	Name text `yaml:"name"`
	Text text `yaml:"text"`
}

// text is a string that comes back byte for byte.
type text string

// MarshalYAML quotes the few strings that the library's more readable styles would change.
func (t text) MarshalYAML() (any, error) {
	type nested struct{ List []map[string]string }
	var back nested
	data, err := marshal(nested{[]map[string]string{{"text": string(t)}}})
	survives := err == nil && yaml.Unmarshal(data, &back) == nil &&
		slices.ContainsFunc(back.List, func(m map[string]string) bool { return m["text"] == string(t) })
	if survives || !utf8.ValidString(string(t)) { // the latter goes as !!binary
		return string(t), nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(t)}, nil
}

func marshal[T any](object T) ([]byte, error) {
	return yaml.Dump(object, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
}

func encodeRevision(c *Cluster, removing bool) ([]byte, error) {
	object := revisionObject{
		Format: format, Write: randomID(), Removing: removing, Name: text(c.Name), Owner: text(c.Owner),
		ProjectDigest: text(c.ProjectDigest), EtcdSeed: text(c.EtcdSeed), AddonsDigest: text(c.AddonsDigest), Status: c.Status,
	}
	for _, d := range c.Documents {
		object.Documents = append(object.Documents, documentObject{text(d.Kind), text(d.Name), text(d.Text)})
	}
	data, err := marshal(object)
	if len(data) > bucket.MaxSize {
		return nil, fmt.Errorf("its manifests are larger than the %d MiB that a store holds", bucket.MaxSize>>20)
	}
	return data, err
}

func (r *revisionObject) cluster(of series, number int) *Cluster {
	c := &Cluster{
		Name: of.name, Owner: string(r.Owner), read: position{of, number, r.Removing},
		ProjectDigest: string(r.ProjectDigest), EtcdSeed: string(r.EtcdSeed), AddonsDigest: string(r.AddonsDigest), Status: r.Status,
	}
	for _, d := range r.Documents {
		c.Documents = append(c.Documents, Document{string(d.Kind), string(d.Name), string(d.Text)})
	}
	return c
}

// read decodes an object. It drops the parser's errors, which may quote a key or a password.
func read[T any](ctx context.Context, b bucket.Bucket, key string) (*T, error) {
	data, err := b.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	var header struct{ Format int }
	if yaml.Unmarshal(data, &header) != nil || header.Format < 1 {
		return nil, damaged(key)
	}
	if header.Format > format {
		return nil, fmt.Errorf("%s has format %d, and this Plumb reads only up to %d; upgrade Plumb", key, header.Format, format)
	}
	var object T
	if yaml.Unmarshal(data, &object) != nil {
		return nil, damaged(key)
	}
	return &object, nil
}

func damaged(key string) error {
	return fmt.Errorf("%s is missing or damaged; restore it from a backup", key)
}

var (
	// Capitals are left out because some file systems would take two such names for one.
	validName = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]{0,251}[a-z0-9])?$`)
	validID   = regexp.MustCompile(`^[a-z2-7]{12}$`)
)

func checkName(name string) error {
	if !validName.MatchString(name) {
		return errors.New("a name is at most 253 lower-case letters, digits, dots, hyphens and underscores, with a letter or a digit at each end")
	}
	return nil
}

// series is one cluster from its creation to its removal. A later cluster of that name has another id,
// and so shares neither keys nor revision numbers with it.
type series struct{ name, id string }

// position is the revision that a Cluster was read from or written to.
type position struct {
	series
	number   int
	removing bool
}

// pointerKey holds the id of a name's series. A cluster exists exactly as long as this object does.
func pointerKey(name string) string { return name + "/plumb/current.yaml" }

func (s series) folder() string          { return s.name + "/plumb/" + s.id + "/" }
func (s series) revisionsFolder() string { return s.folder() + "revisions/" }

// keysKey holds one generation of the keys, counting from 1.
func (s series) keysKey(generation int) string {
	if generation == 1 {
		return s.folder() + "keys.yaml"
	}
	return fmt.Sprintf("%skeys-%d.yaml", s.folder(), generation)
}

func (s series) revisionKey(number int) string {
	return fmt.Sprintf("%s%08d.yaml", s.revisionsFolder(), number)
}

// revisionNumber is zero for a file that is no revision.
func revisionNumber(file string) int {
	digits, isYAML := strings.CutSuffix(file, ".yaml")
	number, err := strconv.Atoi(digits)
	if !isYAML || err != nil {
		return 0
	}
	return number
}
