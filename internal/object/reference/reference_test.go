package reference

import (
	"slices"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for query, want := range map[string]string{
		"servers":                         "Server",
		"Server.spec.resource.flavorRef":  "Server.spec.resource.flavorRef",
		"server.FLAVORREF":                "Server.spec.resource.flavorRef",
		"Server.resource":                 "Server.spec.resource",
		"Server.status.resource":          "Server.status.resource",
		"SecurityGroup.rules[0].protocol": "SecurityGroup.spec.resource.rules[].protocol",
		".":                               `"." names no kind`,
		"Sever.name":                      `there is no kind "Sever"; did you mean "Server"?`,
		"Subnet.cdir":                     `Subnet has no field "cdir"; did you mean "cidr"?`,
		"Subnet.cidr.length":              "Subnet.spec.resource.cidr has no fields",
	} {
		topic, err := Find(query)
		if err == nil && topic.String() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Find(%q) = %s, %v; want %s", query, topic, err, want)
		}
	}
}

func TestComplete(t *testing.T) {
	for partial, want := range map[string][]string{
		"rou":          {"Router", "RouterInterface"},
		"subnet.ci":    {"subnet.cidr"},
		"Nothing.here": nil,
	} {
		if got := Complete(partial); !slices.Equal(got, want) {
			t.Errorf("Complete(%q) = %q, want %q", partial, got, want)
		}
	}
}

func TestEveryDeclaredFieldIsExplained(t *testing.T) {
	page := Markdown()
	var check func(Topic)
	check = func(topic Topic) {
		switch {
		case topic.Description() == "":
			t.Errorf("%s has no description", topic)
		case strings.HasPrefix(topic.Path, "spec.resource.") && topic.Effect() == "" && len(topic.Fields()) == 0:
			t.Errorf("%s does not say how it changes", topic)
		case !strings.Contains(page, "`"+strings.TrimPrefix(strings.TrimPrefix(topic.Path, templatePath+"."), "spec.")+"`"):
			t.Errorf("%s is not on the page", topic)
		}
		for _, field := range topic.Fields() {
			check(field)
		}
	}
	for _, kind := range Kinds() {
		check(kind.Fields()[0])
	}
}
