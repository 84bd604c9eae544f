package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/boottest"
)

// readiness returns each Node's Ready condition with the time of its last change, so that no lapse can hide between two reads.
func readiness(h *boottest.Host, server *boottest.Guest) (map[string]string, error) {
	const ready = `.status.conditions[?(@.type=="Ready")]`
	out, err := h.Try("%s", kubectlOn(server,
		`get nodes -o 'jsonpath={range .items[*]}{.metadata.name} {`+ready+`.status} since {`+ready+`.lastTransitionTime}{"\n"}{end}'`))
	conditions := map[string]string{}
	for line := range strings.Lines(out) {
		name, condition, _ := strings.Cut(strings.TrimSpace(line), " ")
		conditions[name] = condition
	}
	return conditions, err
}

func aPowerCutDisturbsNoOtherNode(t *testing.T, h *boottest.Host) {
	servers := h.Guests(controlPlane)
	first, witness := servers[0], servers[1]
	before, err := readiness(h, witness)
	if err != nil {
		t.Fatal(err)
	}
	h.PowerOff(first)

	// The grace period is over when the lost Node is noticed. Another's last heartbeat may be one interval younger.
	const heartbeat = 10 * time.Second
	var noticed time.Time
	var after map[string]string
	h.Await(patience, func() error {
		after, err = readiness(h, witness)
		switch {
		case err != nil:
			return err
		case after[nodeName(first)] == before[nodeName(first)]:
			return fmt.Errorf("%s has no power, but is Ready", first.Server)
		case noticed.IsZero():
			noticed = time.Now()
		}
		if time.Since(noticed) < heartbeat+5*time.Second {
			return fmt.Errorf("%s was noticed only just now", first.Server)
		}
		return nil
	})
	for _, guest := range h.Guests("") {
		name := nodeName(guest)
		undisturbed := strings.HasPrefix(after[name], "True ") && after[name] == before[name]
		if guest != first && !undisturbed {
			t.Errorf("Ready of %s was %s, and is %s", name, before[name], after[name])
		}
	}
	h.PowerOn(first)
}

func serversComeBackWithTheMetadataRule(t *testing.T, h *boottest.Host) {
	restarted := []*boottest.Guest{h.Guests(controlPlane)[0], h.Guests(workers)[0]}
	for _, guest := range restarted {
		h.PowerOff(guest)
		h.PowerOn(guest)
	}
	for _, guest := range restarted {
		// From the moment that a pod could start.
		awaitOutput(h, "active", "%s", boottest.Inside(guest, "systemctl is-active containerd"))
		expectMetadataRule(t, h, guest)
	}
	for _, guest := range restarted {
		boot := strings.TrimSpace(h.Run("%s", boottest.Inside(guest, "cat /proc/sys/kernel/random/boot_id")))
		awaitOutput(h, boot, "kubectl get node %s -o 'jsonpath={..bootID}'", nodeName(guest))
	}
	h.Run("plumb validate cluster --wait %s", patience)
}
