package host

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/kubernetes/typed/core/v1/fake"
	clienttesting "k8s.io/client-go/testing"
)

func TestEventsOutlastAFailureAndAreNeverMerged(t *testing.T) {
	for name, row := range map[string]struct {
		dryRun, countRepeats bool
		events, highestCount int
	}{
		"each on its own":  {events: 32, highestCount: 1},
		"counting repeats": {countRepeats: true, events: 30, highestCount: 2},
		"in a dry run":     {dryRun: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, requests := &fake.FakeCoreV1{Fake: &clienttesting.Fake{}}, 0
			client.AddReactor("create", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
				requests++
				if requests == 1 {
					return true, nil, errors.New("503")
				}
				return false, nil, nil
			})
			client.AddReactor("*", "*", clienttesting.ObjectReaction(clienttesting.NewObjectTracker(scheme.Scheme, scheme.Codecs.UniversalDecoder())))
			settings := testSettings()
			settings.DryRun = row.dryRun
			events := NewEvents(settings, client, row.countRepeats)
			go events.Run()
			defer events.Close()

			for i := range 32 {
				events.Record("test", corev1.ObjectReference{Kind: "Node", Name: "n"}, corev1.EventTypeNormal, "Repaired", fmt.Sprint(i%30))
				time.Sleep(10 * time.Millisecond)
			}
			synctest.Wait()

			list, err := client.Events(metav1.NamespaceDefault).List(t.Context(), metav1.ListOptions{})
			if err != nil {
				t.Fatal(err)
			}
			counts := []int{0}
			for _, event := range list.Items {
				counts = append(counts, int(event.Count))
			}
			if len(list.Items) != row.events || slices.Max(counts) != row.highestCount {
				t.Errorf("%s: got Events with the counts %v", name, counts[1:])
			}
		})
	}
}
