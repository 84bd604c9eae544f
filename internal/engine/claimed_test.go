package engine

import (
	"fmt"
	"testing"
)

func TestARootThatNeverClaimsDoesNotTakeAnothersEntriesForItsOwn(t *testing.T) {
	cloud := &fakeCloud{}
	kind := cloud.kind()
	loop := NewLoop([]*Driver{kind.Driver()}, Options{Owner: "test"})
	// Some 30,000 names are enough for two with the same claimant.
	byClaimant := map[string]string{}
	var name, claimant string
	for i := 0; claimant == ""; i++ {
		name = fmt.Sprint("thing-", i)
		hash := loop.claimantOf(thingRoot(name).Key)
		if byClaimant[hash] != "" {
			claimant = hash
		}
		byClaimant[hash] = name
	}
	record := Record{Entry: kind.Fields[1].recordOf(TextEntry("claimed")), Manager: claimant}
	cloud.put(thing{Name: "shared", Tags: []string{"claimed"}}, Stamp{Records: []Record{record}})
	loop.Set(thingRoot(name))

	plan, err := loop.Preview(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if len(plan.Changes) != 1 || plan.Changes[0].Action != Create {
		t.Errorf("want only the root's own create, got %d changes, the first to %s", len(plan.Changes), plan.Changes[0].Key)
	}
}
