package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// keptUnscheduled is how many backups of each other reason are kept beside the scheduled ones.
	keptUnscheduled = 5
	// abandonedAfter is the age at which an upload that is not complete is taken to have failed.
	abandonedAfter = 6 * time.Hour
)

// surplus returns the backups that the retention does not keep. It keeps all of the last hour, the last of each hour
// for a day, and the last of each day for some days. Ages count from the newest backup, so that a cluster which has
// stopped taking backups loses none.
func surplus(all []Backup, days int, now time.Time) (unwanted []Backup) {
	sortNewestFirst(all)
	var newest time.Time
	hours, dates, reasons := map[time.Time]bool{}, map[time.Time]bool{}, map[Reason]int{}
	for _, b := range all {
		if b.incomplete {
			if now.Sub(b.Time) > abandonedAfter {
				unwanted = append(unwanted, b)
			}
			continue
		}
		if newest.IsZero() {
			// One that a wrong clock has dated ahead must not make all others seem old.
			newest = slices.MinFunc([]time.Time{b.Time, now}, time.Time.Compare)
		}
		age, hour, date := newest.Sub(b.Time), b.Time.UTC().Truncate(time.Hour), b.Time.UTC().Truncate(day)
		reasons[b.Reason]++
		isHourly := age < day && !hours[hour]
		isRecentlyRequested := b.Reason != Scheduled && reasons[b.Reason] <= keptUnscheduled
		isLongTerm := age < time.Duration(days)*day && (!dates[date] || isRecentlyRequested)
		hours[hour], dates[date] = true, true
		if age >= time.Hour && !isHourly && !isLongTerm {
			unwanted = append(unwanted, b)
		}
	}
	return unwanted
}

// Thin deletes the backups that the retention does not keep, and the uploads that have failed.
// It spares the one with the name keep, if that is set.
func (a Archive) Thin(ctx context.Context, days int, keep string) error {
	return a.delete(ctx, func(all []Backup) []Backup {
		return slices.DeleteFunc(surplus(all, days, time.Now()), func(b Backup) bool { return keep != "" && b.Name == keep })
	})
}

// DeleteAll leaves nothing in the repository.
func (a Archive) DeleteAll(ctx context.Context) error {
	return a.delete(ctx, func(all []Backup) []Backup { return all })
}

func (a Archive) delete(ctx context.Context, choose func([]Backup) []Backup) error {
	all, err := a.Repository.list(ctx)
	if err == nil {
		for _, b := range choose(all) {
			err = errors.Join(err, a.Repository.delete(ctx, b))
		}
	}
	if err != nil {
		return fmt.Errorf("deleting backups in %s: %w", a.Repository, err)
	}
	return nil
}
