package host

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestANoticeIsDueWhenItAppearsAndWhenItHasLasted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		notices := Notices[string]{RepeatAfter: 150 * time.Second}
		for minute, row := range []struct{ current, due []string }{
			{[]string{"a", "b"}, []string{"a", "b"}},
			{[]string{"a"}, nil},
			{[]string{"a", "b"}, []string{"b"}},
			{[]string{"a", "b"}, []string{"a"}},
		} {
			if due := notices.Due(row.current); !slices.Equal(due, row.due) {
				t.Errorf("minute %d: %v are due, want %v", minute, due, row.due)
			}
			time.Sleep(time.Minute)
		}
	})
}
