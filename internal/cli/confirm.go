package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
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

// approvalFlag is --allow-disruption: by itself it approves everything, and with a list only those objects.
type approvalFlag struct{ *engine.Approval }

func (o *options) addApproval(cmd *cobra.Command) {
	const usage = "approve the changes that have a risk; with\n=KIND/NAME,... only those objects' changes"
	cmd.Flags().VarPF(approvalFlag{&o.approval}, "allow-disruption", "", usage).NoOptDefVal = "true"
}

// Type makes the help show the flag without a value, which is how it is mostly used.
func (approvalFlag) Type() string { return "bool" }

func (f approvalFlag) String() string { return strconv.FormatBool(f.All) }

func (f approvalFlag) Set(value string) error {
	if all, err := strconv.ParseBool(value); err == nil {
		f.All = all
		return nil
	}
	for object := range strings.SplitSeq(value, ",") {
		object = strings.TrimSpace(object)
		if parts := strings.Split(object, "/"); len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
			return fmt.Errorf("%q names no object; write KIND/NAME as the plan does, such as Server/db, and separate several with commas", object)
		}
		f.Objects = append(f.Objects, object)
	}
	return nil
}

// warnOfUnusedApprovals does not fail, so that a command which has succeeded can be run again as it was.
func (j *job) warnOfUnusedApprovals(plan *display.Plan) {
	for _, object := range j.approval.Objects {
		if !slices.ContainsFunc(plan.Changes, engine.Approval{Objects: []string{object}}.Covers) {
			j.stderr.Warn("--allow-disruption names " + object + ", which is not in this plan")
		}
	}
}
