package store

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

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
func (s series) keysKey() string         { return s.folder() + "keys.yaml" }
func (s series) revisionsFolder() string { return s.folder() + "revisions/" }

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
