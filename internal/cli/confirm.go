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

	"plumb.dev/plumb/internal/display"
)

var (
	errNobodyToAsk = errors.New("nothing was changed, because there is no terminal to ask on; add --yes to go ahead without the question")
	errDeclined    = errors.New("nothing was changed, because the answer was not yes")
)

// confirm asks the person at the terminal whether to carry out the plan.
func (j *job) confirm(ctx context.Context, plan *display.Plan) error {
	screen := j.stderr
	if !screen.IsTerminal() && j.output != formatJSON {
		screen = j.stdout
	}
	if !screen.IsTerminal() {
		return errNobodyToAsk
	}
	keyboard := j.In
	if slices.Contains(j.files, "-") {
		// The manifests have used up stdin.
		if !j.stderr.IsTerminal() {
			return errNobodyToAsk
		}
		tty, err := os.Open("/dev/tty")
		if err != nil {
			return errNobodyToAsk
		}
		defer tty.Close()
		keyboard = tty
	} else if !display.IsTerminal(keyboard) {
		return errNobodyToAsk
	}

	if j.output != formatJSON && !j.stdout.IsTerminal() {
		// The plan went to a file or a pipe, and nobody should agree to it unseen.
		screen.Plan(plan)
	}
	return askOn(ctx, screen, keyboard, "\nCarry out this plan?")
}

// ask is for a question in the midst of a command's work.
func (j *job) ask(ctx context.Context, question string) error {
	if askOn(ctx, j.stderr, j.In, question) != nil {
		return errors.New("the answer was not yes")
	}
	return nil
}

// askOn gives up when ctx ends. A read from a terminal cannot be cancelled, so it is left running.
func askOn(ctx context.Context, screen io.Writer, keyboard io.Reader, question string) error {
	fmt.Fprint(screen, question+" [y/N] ")
	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(keyboard).ReadString('\n') // After an error, the line has no newline.
		lines <- line
	}()
	var line string
	select {
	case <-ctx.Done():
	case line = <-lines:
	}
	if !strings.HasSuffix(line, "\n") {
		fmt.Fprintln(screen)
		return errDeclined
	}
	if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}
