package cli

import (
	"context"
	"errors"
	"testing"

	"github.com/spf13/cobra"
)

func TestAFailureToCloseDoesNotHideTheCommandsError(t *testing.T) {
	errWork, errClose := errors.New("the work failed"), errors.New("closing failed")
	a := &app{IO: IO{Getenv: func(string) string { return "" }}}
	cmd := a.clusterCommand(&clusterOptions{}, &cobra.Command{}, func(j *clusterJob, _ context.Context, _ []string) error {
		j.closers = append(j.closers, func() error { return errClose })
		return errWork
	})
	if err := cmd.RunE(cmd, nil); !errors.Is(err, errWork) || !errors.Is(err, errClose) {
		t.Errorf("got %v, want both errors", err)
	}
}
