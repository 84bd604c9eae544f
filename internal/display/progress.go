package display

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"plumb.dev/plumb/internal/engine"
)

const (
	frameTime = 100 * time.Millisecond
	// heartbeat is how long a log may stay silent before it says what is being waited for.
	heartbeat = 15 * time.Second
	// maxWorking is how many of the resources that are being worked on are named at once.
	maxWorking = 6
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// Progress prints a line for each resource as it settles or fails, or one for many that the plan shows as one.
// On a terminal it keeps what is under way in view below those lines.
type Progress struct {
	p     *Printer
	began time.Time
	stop  func()

	mu sync.Mutex
	// pending holds the planned change of each resource that has yet to settle.
	pending []*engine.Change
	total   int
	batches []*batch
	// batchOf is not indexed by key, because a duplicate resource has the same key. batched is.
	batchOf map[*engine.Change]*batch
	batched map[engine.Key]bool
	// written holds the resources that a write may have reached.
	written  map[engine.Key]bool
	approval engine.Approval
	working  []*engine.Change
	// lastMessage holds the last message about each resource, so that it is not repeated.
	lastMessage map[engine.Key]string
	printedAt   time.Time
	// drawn is the number of lines at the bottom that the next frame replaces.
	drawn int
}

// batch is a plan's entry about many resources.
type batch struct {
	open int
	// done holds those that have been carried out, and not yet reported.
	done []*engine.Change
}

// StartProgress begins to show how a plan is being carried out. The Printer belongs to it until Stop.
func (p *Printer) StartProgress(ctx context.Context, plan *Plan) *Progress {
	pending := slices.DeleteFunc(listed(plan.Changes), func(c *engine.Change) bool {
		return c.Action == engine.None && !c.Status.Progressing()
	})
	now := time.Now()
	pr := &Progress{
		p: p, began: now, printedAt: now, pending: pending, total: len(pending),
		lastMessage: map[engine.Key]string{}, written: map[engine.Key]bool{}, approval: plan.Approval,
		batchOf: map[*engine.Change]*batch{}, batched: map[engine.Key]bool{},
	}
	for _, e := range entriesOf(pending) {
		if len(e.changes) >= many {
			b := &batch{open: len(e.changes)}
			pr.batches = append(pr.batches, b)
			for _, c := range e.changes {
				pr.batchOf[c], pr.batched[c.Key] = b, true
			}
		}
	}
	p.blank()

	stopped := make(chan struct{})
	var clock sync.WaitGroup
	clock.Go(func() { pr.runTicker(ctx, stopped) })
	pr.stop = func() {
		close(stopped)
		clock.Wait()
	}
	return pr
}

// Stop takes what was under way off the screen.
func (pr *Progress) Stop() {
	pr.stop()
	for _, b := range pr.batches {
		pr.reportDone(b)
	}
	pr.erase()
}

func (pr *Progress) reportDone(b *batch) {
	if len(b.done) > 0 {
		slices.SortFunc(b.done, func(a, b *engine.Change) int { return a.Key.Compare(b.Key) })
		pr.print(keysOf(b.done)+": "+outcome(b.done[0]), normal)
		b.done = nil
	}
}

func outcome(c *engine.Change) string {
	if c.Action == engine.None {
		return "settled"
	}
	return pastTense(c.Action)
}

// Update records the loop's latest plan.
func (pr *Progress) Update(plan *engine.Plan) {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	open := unsettled(plan.Changes)
	pr.pending = slices.DeleteFunc(pr.pending, func(c *engine.Change) bool {
		if open[c.Key] != nil {
			return false
		}
		b, made := pr.batchOf[c], c.Action == engine.None || pr.carriedOut(c)
		switch {
		case b != nil:
			if made {
				b.done = append(b.done, c)
			}
			b.open--
			if b.open == 0 {
				pr.reportDone(b)
			}
		case made:
			pr.report(c.Key, outcome(c), normal)
		}
		return true
	})

	pr.working = nil
	for _, c := range listed(plan.Changes) {
		switch c.Status {
		case engine.Failing:
			pr.report(c.Key, c.Reason, alarm)
		case engine.Working, engine.Due:
			pr.working = append(pr.working, c)
			if !pr.p.live && !pr.batched[c.Key] && c.Observed != nil && (c.Observed.Phase == engine.Busy || c.Observed.Phase == engine.Deleting) {
				pr.report(c.Key, transition(c.Observed), aside)
			}
		}
	}
}

func transition(seen *engine.Observed) string {
	if seen.Phase == engine.Deleting {
		return "the cloud is deleting it"
	}
	return "the cloud shows " + seen.CloudStatus
}

// Wrote records the end of a write. A failure is reported at once, although the write may be retried.
func (pr *Progress) Wrote(w engine.Write) {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	if w.Err == nil || engine.ClassOf(w.Err) == engine.Unclear {
		pr.written[w.Change.Key] = true
	}
	switch {
	case w.Err == nil:
	case engine.ClassOf(w.Err) == engine.Stale:
		pr.report(w.Change.Key, "it changed meanwhile, and is read again", aside)
	default:
		pr.report(w.Change.Key, w.Err.Error(), alarm)
	}
}

// carriedOut distinguishes a planned change that was applied from one that settled by itself,
// as those do that only follow from a change which lacks consent.
func (pr *Progress) carriedOut(c *engine.Change) bool {
	return c.Action != engine.None && pr.written[c.Key] && (c.Risk == "" || pr.approval.Covers(c))
}

func (pr *Progress) report(key engine.Key, message string, tone tone) {
	if pr.lastMessage[key] == message {
		return
	}
	pr.lastMessage[key] = message
	pr.print(key.String()+": "+message, tone)
}

func (pr *Progress) print(text string, tone tone) {
	pr.erase()
	pr.printedAt = time.Now()
	switch tone {
	case normal:
		pr.p.labelled(pr.p.green, "✓", text)
	case alarm:
		pr.p.labelled(pr.p.red, "✗", text)
	case aside:
		pr.p.line(pr.p.faint, "… ", text)
	}
}

func (pr *Progress) runTicker(ctx context.Context, stopped <-chan struct{}) {
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	for ending := ctx.Done(); ; {
		select {
		case <-stopped:
			return
		case <-ending:
			ending = nil
			pr.mu.Lock()
			pr.print("stopping once the requests under way have ended; Ctrl-C quits at once", aside)
			pr.mu.Unlock()
		case <-ticker.C:
			pr.tick()
		}
	}
}

func (pr *Progress) tick() {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	switch {
	case pr.p.live:
		pr.draw()
	case time.Since(pr.printedAt) >= heartbeat:
		pr.print(strings.Join(append([]string{pr.summary()}, pr.underWay(maxWorking)...), "; "), aside)
	}
}

func (pr *Progress) summary() string {
	return fmt.Sprintf("%d of %d done after %s", pr.total-len(pr.pending), pr.total, elapsed(time.Since(pr.began)))
}

func (pr *Progress) underWay(most int) []string {
	var lines []string
	for _, c := range pr.working[:min(most, len(pr.working))] {
		switch {
		case c.Status != engine.Due:
			lines = append(lines, c.Key.String()+": "+c.Reason)
		case pr.written[c.Key]:
			lines = append(lines, c.Key.String()+": waiting its turn for the next request")
		default:
			lines = append(lines, c.Key.String()+": about to "+string(c.Action))
		}
	}
	if more := len(pr.working) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

// draw replaces the last frame in one write, so that it does not flicker. No line may wrap or scroll out of
// reach, or the next frame would miss it.
func (pr *Progress) draw() {
	width, height := pr.p.size()
	if width == 0 {
		width, height = 80, 24
	}
	glyph := spinner[int(time.Since(pr.began)/frameTime)%len(spinner)]
	lines := []string{ansi.Truncate(string(glyph)+" "+pr.summary(), width-1, "…")}
	for _, line := range pr.underWay(max(0, min(maxWorking, height-3))) {
		lines = append(lines, pr.p.faint.Render(ansi.Truncate("    "+clean(line), width-1, "…")))
	}
	fmt.Fprintln(pr.p, pr.eraser()+strings.Join(lines, "\n"))
	pr.drawn = len(lines)
}

func (pr *Progress) erase() {
	fmt.Fprint(pr.p, pr.eraser())
	pr.drawn = 0
}

func (pr *Progress) eraser() string {
	if pr.drawn == 0 {
		return ""
	}
	return "\r" + ansi.CursorUp(pr.drawn) + ansi.EraseScreenBelow
}
