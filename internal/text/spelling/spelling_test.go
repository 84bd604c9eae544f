package spelling

import "testing"

func TestSuggest(t *testing.T) {
	candidates := []string{"name", "cidr", "ip", "networkRef", "tags", "tagsAny", "securityGroupRefs"}
	for word, want := range map[string]string{
		"name":                "name",
		"anme":                "name",
		"CIDR":                "cidr",
		"IP":                  "ip",
		"network":             "networkRef",
		"tag":                 "tags",
		"tagsAn":              "tagsAny",
		"security_group_refs": "securityGroupRefs",
		"securityGroups":      "securityGroupRefs",
		"id":                  "",
		"flavor":              "",
		"":                    "",
	} {
		if got := Suggest(word, candidates); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", word, got, want)
		}
	}
}
