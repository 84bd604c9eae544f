package backup

import (
	"slices"
	"testing"
	"time"
)

func TestRetention(t *testing.T) {
	var kept []Backup
	add := func(at time.Time, reason Reason) {
		kept = append(kept, Backup{Name: at.Format(nameTime) + string(reason), Time: at, Reason: reason})
		unwanted := surplus(kept, 30, at)
		kept = slices.DeleteFunc(kept, func(b Backup) bool { return slices.Contains(unwanted, b) })
	}
	count := func(reason Reason, from, to time.Time) (n int) {
		for _, b := range kept {
			if b.Reason == reason && b.Time.After(from) && !b.Time.After(to) {
				n++
			}
		}
		return n
	}
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	now := start
	for ; now.Before(start.Add(40*day - 5*time.Minute)); now = now.Add(5 * time.Minute) {
		add(now, Scheduled)
		if now.Day()%2 == 0 && now.Hour() == 9 && now.Minute() == 10 {
			add(now.Add(time.Second), Manual)
		}
	}
	add(now, Scheduled)
	for what, counts := range map[string][2]int{
		"of the last hour":        {count(Scheduled, now.Add(-time.Hour), now), 12},
		"of the rest of the day":  {count(Scheduled, now.Add(-day), now.Add(-time.Hour)), 23},
		"of the rest of 30 days":  {count(Scheduled, now.Add(-30*day), now.Add(-day)), 29},
		"that are older":          {count(Scheduled, time.Time{}, now.Add(-30*day)), 0},
		"that were taken by hand": {count(Manual, time.Time{}, now), 5},
	} {
		if counts[0] != counts[1] {
			t.Errorf("there are %d backups %s, want %d", counts[0], what, counts[1])
		}
	}
	if unwanted := surplus(kept, 30, now.Add(100*day)); len(unwanted) > 0 {
		t.Errorf("with no new backup, %v are deleted", unwanted)
	}
	if unwanted := surplus(append(kept, Backup{Time: now.Add(400 * day), Reason: BeforeChange}), 30, now); len(unwanted) > 0 {
		t.Errorf("a backup that is dated ahead has %v deleted", unwanted)
	}
}
