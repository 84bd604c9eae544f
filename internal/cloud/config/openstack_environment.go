package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Sourcing an openrc file sets some OS_* variables and leaves the others as an earlier file set them. A login that is
// put together from two sources can succeed in the wrong cloud or project, so a disagreement between them is an error.
// What cannot be compared here, such as a project's id with a project's name, becomes an Expectation of the token.

const unsetAdvice = "unset the variables that belong to another login, or use a new shell"

// secretKeys gives the key that holds the secret of each way to log in.
var secretKeys = map[string]string{byPassword: "password", byApplicationCredential: "application_credential_secret", byToken: "token"}

// addEnvironment takes every key from its variable, for when no cloud is named.
func (s *settings) addEnvironment(getenv func(string) string) {
	maps.Copy(s.values, s.readVariables(getenv))
}

// overlayEnvironment lets the variables fill in what a named cloud leaves out, and refuses those that contradict it.
func (s *settings) overlayEnvironment(getenv func(string) string) {
	variables, fromFiles := s.readVariables(getenv), maps.Clone(s.values)
	method := cmp.Or(plainChoice(s.get("auth_type")), s.impliedMethod())
	var conflicts []string
	for _, key := range honouredKeys {
		v, isSet := variables[key]
		own := fromFiles[key]
		switch {
		case !isSet, s.agree(key, v.value, own.value):
		case slices.Contains(transportKeys, key):
			if own.value != "" {
				s.warnf("%s overrides %s; unset it if it belongs to another cloud", v.origin, own.origin)
			}
			s.values[key] = v
		case slices.Contains(connectionKeys, key) && !strings.HasSuffix(key, "_endpoint_override"):
			// These count only when no cloud is named.
		case own.value != "":
			conflicts = append(conflicts, v.origin+" (differs from "+own.origin+")")
		case slices.Contains(connectionKeys, key):
			conflicts = append(conflicts, v.origin+" (the cloud has no such override)")
		case method != "" && selectsOtherMethod(key, v.value, method):
			conflicts = append(conflicts, v.origin+" (the cloud logs in another way)")
		case fromFiles[counterpart(key)].value == "":
			s.values[key] = v
		}
	}
	if len(conflicts) > 0 {
		s.failf("the environment conflicts with cloud %q: %s; %s", s.cloud, strings.Join(conflicts, ", "), unsetAdvice)
	}
	// An application credential or a trust brings its own project, whichever the cloud names.
	for _, key := range []string{"application_credential_secret", "trust_id"} {
		if s.get(key) != fromFiles[key].value {
			s.expect(fromFiles)
		}
	}
}

// readVariables returns the keys that the environment sets, and reports variables that contradict each other.
func (s *settings) readVariables(getenv func(string) string) map[string]setting {
	variables := map[string]setting{}
	for _, key := range honouredKeys {
		for _, spelling := range append([]string{key}, otherSpellings[key]...) {
			name := "OS_" + strings.ToUpper(spelling)
			first, isSet := variables[key]
			switch value := getenv(name); {
			case value == "":
			case !isSet:
				variables[key] = setting{value, name}
			case key != "api_timeout" && !s.agree(key, first.value, value):
				s.failf("%s and %s are the same setting, but differ; %s", first.origin, name, unsetAdvice)
			}
		}
	}
	var secrets []string
	for _, key := range slices.Sorted(maps.Values(secretKeys)) {
		if v, isSet := variables[key]; isSet {
			secrets = append(secrets, v.origin)
		}
	}
	if len(secrets) > 1 {
		s.failf("%s are set together, and each is a different way to log in; %s", strings.Join(secrets, " and "), unsetAdvice)
	}
	s.expect(variables)
	return variables
}

// agree reports whether two values of a key mean the same.
func (s *settings) agree(key, a, b string) bool {
	switch {
	case key == "interface", key == "auth_type":
		return plainChoice(a) == plainChoice(b)
	case key == "auth_url", strings.HasSuffix(key, "_endpoint_override"):
		plain := func(url string) string {
			url = strings.ReplaceAll(strings.TrimSpace(url), "{region_name}", s.get("region_name"))
			return strings.TrimSuffix(strings.TrimRight(url, "/"), "/v3")
		}
		return strings.EqualFold(plain(a), plain(b))
	case key == "username", strings.HasSuffix(key, "_name"):
		return strings.EqualFold(a, b) // as in Keystone
	default:
		return a == b
	}
}

// selectsOtherMethod reports whether a setting belongs to a way of logging in other than method.
func selectsOtherMethod(key, value, method string) bool {
	if key == "auth_type" {
		return plainChoice(value) != method
	}
	return key != secretKeys[method] && slices.Contains(slices.Collect(maps.Values(secretKeys)), key)
}

// expect records the project and the user that values name.
func (s *settings) expect(values map[string]setting) {
	attributes := []TokenAttribute{ProjectID, ProjectName, UserID, Username}
	// A domain only serves to qualify a name.
	if values[string(ProjectName)].value != "" {
		attributes = append(attributes, ProjectDomainID, ProjectDomainName)
	}
	for _, attribute := range attributes {
		if v := values[string(attribute)]; v.value != "" {
			s.expected = append(s.expected, Expectation{Attribute: attribute, Value: v.value, Origin: v.origin})
		}
	}
}
