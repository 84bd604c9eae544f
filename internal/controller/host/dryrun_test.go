package host

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

func TestADryRunLogsAWriteAgainOnlyAfterItHasGone(t *testing.T) {
	var out strings.Builder
	log := DryRunLog{Log: slog.New(slog.NewTextHandler(&out, nil))}
	key := engine.Key{Kind: "Network", Name: "net"}
	create := []*engine.Change{{Key: key, Root: key, Action: engine.Create, Status: engine.Due}}
	for _, changes := range [][]*engine.Change{create, create, nil, create} {
		log.Cloud(key, changes)
	}
	if got := strings.Count(out.String(), "would write"); got != 2 {
		t.Errorf("the write was logged %d times, want 2:\n%s", got, &out)
	}
}

func TestAPreviewIsEmptyOrHasChangesOrIsIncomplete(t *testing.T) {
	unread := errors.New("unread")
	for _, row := range []struct {
		preview Preview
		text    string
		err     error
	}{
		{Preview{Errors: []error{nil}}, "Nothing.\n", nil},
		{Preview{Errors: []error{unread}}, "", unread},
		{Preview{Kubernetes: []string{"a"}}, "In Kubernetes, 1 to write:\n~ a\n", display.ErrChanges},
		{Preview{Kubernetes: []string{"a"}, Errors: []error{unread}}, "In Kubernetes, 1 to write:\n~ a\n", unread},
	} {
		var out strings.Builder
		err := row.preview.Print(display.NewPrinter(&out, func(string) string { return "" }), "Nothing.")
		if out.String() != row.text || !errors.Is(err, row.err) {
			t.Errorf("%+v: got %q and %v, want %q and %v", row.preview, &out, err, row.text, row.err)
		}
	}
}
