package engine

import (
	"testing"
)

func TestConsentCoversWhatWasShownAndNoMore(t *testing.T) {
	port, server, fresh := Key{Kind: "Port", Name: "p"}, Key{Kind: "Server", Name: "s"}, Key{Kind: "Network", Name: "n"}
	shown := []*Change{
		{Acts: []Act{{Key: port, ID: "p1", Action: Update, Field: "groups", Removes: "a"}}},
		{Acts: []Act{{Key: server, ID: "s1", Action: Replace, Risky: true}}},
		{Acts: []Act{{Key: fresh, Action: Create}}},
	}
	for name, tc := range map[string]struct {
		act             Act
		plain, withRisk bool
	}{
		"the removal that was shown":        {Act{Key: port, ID: "p1", Action: Update, Field: "groups", Removes: "a"}, true, true},
		"another removal":                   {Act{Key: port, ID: "p1", Action: Update, Field: "groups", Removes: "b"}, false, false},
		"another field":                     {Act{Key: port, ID: "p1", Action: Update, Field: "name"}, false, false},
		"the stamp that goes with it":       {Act{Key: port, ID: "p1", Action: Update}, true, true},
		"creating a resource that vanished": {Act{Key: port, Action: Create}, false, false},
		"the replacement":                   {Act{Key: server, ID: "s1", Action: Replace, Risky: true}, false, true},
		"the replacement's create":          {Act{Key: server, Action: Create}, false, true},
		"replacing the replacement":         {Act{Key: server, ID: "s2", Action: Replace, Risky: true}, false, false},
		"finishing a new resource":          {Act{Key: fresh, ID: "n1", Action: Update, Field: "tags"}, true, true},
		"disrupting a new resource":         {Act{Key: fresh, ID: "n1", Action: Update, Field: "size", Risky: true}, false, false},
		"adopting in place of creating":     {Act{Key: fresh, ID: "theirs", Action: Update, Adopts: true}, false, false},
		"an impact that was not shown":      {Act{Key: server, ID: "s1", Action: Replace, Impact: "detaches Volume v1", Risky: true}, false, false},
		"creating with another import":      {Act{Key: fresh, Action: Create, Imports: "other"}, false, false},
		"deleting what was only to change":  {Act{Key: port, ID: "p1", Action: Delete}, false, false},
	} {
		if plain, withRisk := Reviewed(shown, Approval{})(tc.act), Reviewed(shown, Approval{All: true})(tc.act); plain != tc.plain || withRisk != tc.withRisk {
			t.Errorf("%s: allowed = %v, and with risk %v; want %v and %v", name, plain, withRisk, tc.plain, tc.withRisk)
		}
	}
}
