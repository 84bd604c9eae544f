package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// roomyHeap is how far the heap may grow before memory matters more than time.
const roomyHeap = 140 << 20

// paceCollector has garbage collected seldom while the heap is small, and often once it is large.
// Reading manifests makes ten times the garbage that it keeps. It runs again after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*roomyHeap/(live[0].Value.Uint64()+1), 130), 500)) - 100)
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
