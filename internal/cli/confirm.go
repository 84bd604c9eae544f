package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cli/display"
)

var (
	errNobodyToAsk = errors.New("nothing was changed, because there is no terminal to ask on; add --yes to go ahead without the question")
	errDeclined    = errors.New("nothing was changed, because the answer was not yes")
)

// confirm asks the person at the terminal whether to carry out the plan.
func (j *job) confirm(ctx context.Context) error {
	if !display.IsTerminal(j.Err) {
		return errNobodyToAsk
	}
	keyboard := j.In
	if slices.Contains(j.files, "-") {
		// The manifests have used up stdin.
		tty, err := os.Open("/dev/tty")
		if err != nil {
			return errNobodyToAsk
		}
		defer tty.Close()
		keyboard = tty
	} else if !display.IsTerminal(keyboard) {
		return errNobodyToAsk
	}

	fmt.Fprint(j.stderr, "\nCarry out this plan? [y/N] ")
	answer, err := readLine(ctx, keyboard)
	if err != nil {
		fmt.Fprintln(j.stderr)
		return errDeclined
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

// readLine gives up when ctx ends. A read from a terminal cannot be cancelled, so it is left behind.
func readLine(ctx context.Context, r io.Reader) (string, error) {
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := bufio.NewReader(r).ReadString('\n'); err == nil {
			lines <- line
		}
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case line, ok := <-lines:
		if !ok {
			return "", io.EOF
		}
		return line, nil
	}
}
