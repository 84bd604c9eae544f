package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/yamldoc"
)

const maxPEMBytes = 8 << 20

// LoadOpenStack finds credentials where the openstack client does. It takes the cloud named by cloudName or
// OS_CLOUD; failing that, the OS_* variables; failing that, the only cloud in clouds.yaml.
// Warnings come with an error too, and often explain it.
func LoadOpenStack(cloudName string, getenv func(string) string) (config OpenStack, warnings []string, err error) {
	l := loader{settings: newSettings(), getenv: getenv}
	cloudName = cmp.Or(cloudName, getenv("OS_CLOUD"))
	if cloudName == "" && getenv("OS_AUTH_URL") != "" {
		l.addEnvironment(getenv)
		return l.resolve(l.readPEM)
	}

	switch found := l.addFromFiles(cloudName); {
	case found:
	case cloudName != "":
		l.failf("cloud %q needs a clouds.yaml, and there is none in %s; put one there, or set OS_CLIENT_CONFIG_FILE", cloudName, strings.Join(l.searchPath(), ", "))
	default:
		l.failf("no OpenStack credentials were found; name a cloud from clouds.yaml with --os-cloud or OS_CLOUD, or source your openrc file")
	}
	l.chooseRegion(getenv("OS_REGION_NAME"))
	l.overlayEnvironment(getenv)
	return l.resolve(l.readPEM)
}

// addFromFiles adds a cloud from clouds.yaml and secure.yaml, and reports whether either file exists.
func (l loader) addFromFiles(cloudName string) bool {
	clouds := l.load("clouds", "OS_CLIENT_CONFIG_FILE", "clouds")
	secure := l.load("secure", "OS_CLIENT_SECURE_FILE", "clouds")
	found := clouds.name != "" || secure.name != ""
	if found && len(l.problems) == 0 {
		l.addNamed(cloudName, l.profile, clouds, secure)
	}
	return found
}

// ParseCloudsYAML reads one cloud from the text of a clouds.yaml; name is for messages, and an empty cloud
// means the only one. It touches no file and no variable, so the text may come from someone who is not trusted:
// cacert, cert and key count only if they hold PEM themselves.
func ParseCloudsYAML(name string, data []byte, cloud string) (config OpenStack, warnings []string, err error) {
	root, err := parseCloudsFile(name, data)
	if err != nil {
		return OpenStack{}, nil, err
	}
	s := newSettings()
	noProfile := func(m yamldoc.Field) *yamldoc.Node {
		s.warnf("%s: %s is ignored, because no other file is read here; copy the profile's keys into the cloud", m.Position(), m.Key)
		return nil
	}
	if clouds := s.addFile(root, "clouds"); len(s.problems) == 0 {
		s.addNamed(cloud, noProfile, file{name, clouds})
	}
	s.chooseRegion("")
	return s.resolve(func(key string, path setting) []byte {
		s.warnf("%s: %s is ignored, because no other file is read here; give the PEM text in place of the path", path.origin, key)
		return nil
	})
}

// parseCloudsFile returns the one YAML or JSON document of a clouds.yaml.
func parseCloudsFile(name string, data []byte) (*yamldoc.Node, error) {
	documents, err := parseYAML(name, data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, nil
	case !documents[0].Is(yamldoc.Mapping):
		return nil, fmt.Errorf("%s:%d: expected keys and values, beginning with clouds:", name, documents[0].Line)
	case len(documents) > 1:
		return nil, fmt.Errorf("%s:%d: a second YAML document begins; put all clouds under one clouds key", name, documents[1].Line)
	}
	return documents[0], nil
}

// file is the clouds, or the profiles, of one file. Its name is empty if there was none.
type file struct {
	name    string
	entries *yamldoc.Node
}

// addNamed adds a cloud's profile, then its entry in each file.
func (s *settings) addNamed(cloud string, profile func(yamldoc.Field) *yamldoc.Node, files ...file) {
	var names []string
	for _, f := range files {
		for _, m := range f.entries.Entries() {
			names = append(names, m.Key)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if cloud == "" && len(names) == 1 {
		cloud = names[0]
	}
	if !slices.Contains(names, cloud) {
		s.problems = append(s.problems, noSuchCloud(cloud, names, cmp.Or(files[0].name, files[len(files)-1].name)))
		return
	}
	s.cloud = cloud

	var layers []*yamldoc.Node
	var profileKey yamldoc.Field
	for _, f := range files {
		entry := lastField(f.entries, cloud)
		s.wantMapping(entry)
		layers = append(layers, entry.Value)
		for _, key := range []string{"cloud", "profile"} {
			if m := lastField(entry.Value, key); m.Value.IsScalar() {
				profileKey = m
			}
		}
	}
	if profileKey.Value != nil {
		s.addCloud(profile(profileKey))
	}
	for _, layer := range layers {
		s.addCloud(layer)
	}
}

func noSuchCloud(cloud string, names []string, file string) error {
	switch suggestion := spelling.Suggest(cloud, names); {
	case len(names) == 0:
		return fmt.Errorf("%s has no clouds; each goes under the key clouds", file)
	case cloud == "":
		return fmt.Errorf("%s has several clouds; choose one of %s, as with --os-cloud or OS_CLOUD", file, quoted(names))
	case suggestion != "":
		return fmt.Errorf("%s has no cloud %q, only %s; did you mean %q?", file, cloud, quoted(names), suggestion)
	default:
		return fmt.Errorf("%s has no cloud %q, only %s", file, cloud, quoted(names))
	}
}

// loader is the part of reading credentials that touches this machine.
type loader struct {
	*settings
	getenv func(string) string
}

func (l loader) home() string { return cmp.Or(l.getenv("HOME"), l.getenv("USERPROFILE")) }

// searchPath lists the folders that the openstack client looks in, in its order.
func (l loader) searchPath() []string {
	folders := []string{"."}
	add := func(base string, more ...string) {
		if folder := filepath.Join(base, filepath.Join(more...), "openstack"); base != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	switch runtime.GOOS {
	case "darwin":
		add(l.home(), "Library", "Application Support")
	case "windows":
		add(l.getenv("LOCALAPPDATA"), "OpenStack")
	default:
		add(l.getenv("XDG_CONFIG_HOME"))
	}
	add(l.home(), ".config")
	for _, site := range filepath.SplitList(cmp.Or(l.getenv("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		add(site)
	}
	add("/etc")
	return folders
}

// load reads the entries under key from the file that variable names, else the first stem.yaml on the search path.
func (l loader) load(stem, variable, key string) file {
	var paths []string
	chosen := l.getenv(variable)
	if chosen != "" {
		paths = append(paths, chosen)
	}
	for _, folder := range l.searchPath() {
		for _, extension := range []string{".yaml", ".yml", ".json"} {
			paths = append(paths, filepath.Join(folder, stem+extension))
		}
	}
	for _, path := range paths {
		data, err := readFile(path, maxYAMLBytes)
		if err != nil {
			if path == chosen {
				l.warnf("%s names %s, which is skipped: %v", variable, path, err)
			} else if _, statErr := os.Stat(path); statErr == nil {
				l.warnf("%s is skipped: %v", path, err)
			}
			continue
		}
		root, err := parseCloudsFile(path, data)
		if err != nil {
			l.problems = append(l.problems, err)
		}
		return file{path, l.addFile(root, key)}
	}
	return file{}
}

func (l loader) profile(m yamldoc.Field) *yamldoc.Node {
	entry := lastField(l.load("clouds-public", "", "public-clouds").entries, m.Value.Text)
	if entry.Value == nil {
		l.warnf("%s: no clouds-public.yaml has this profile, and Plumb has none built in; copy the profile's keys, such as auth_url, into the cloud", m.Position())
	}
	l.wantMapping(entry)
	return entry.Value
}

func (l loader) readPEM(key string, path setting) []byte {
	name := path.value
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(l.home(), rest)
	}
	data, err := readFile(name, maxPEMBytes)
	switch {
	case err != nil:
		l.failf("%s: cannot read the file that %s names: %v", path.origin, key, err)
	case len(data) > maxPEMBytes || !strings.Contains(string(data), "-----BEGIN "):
		l.failf("%s: the file that %s names is not PEM", path.origin, key)
	}
	return data
}

// readFile returns at most one byte more than limit. Its error leaves the path to the caller.
func readFile(path string, limit int64) (data []byte, err error) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		data, err = io.ReadAll(io.LimitReader(f, limit+1))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return data, err
}
