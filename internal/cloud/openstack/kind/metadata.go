package kind

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// TextRoom is the most characters that a description, a tag or a metadata value holds.
const TextRoom = 255

// Item is one key of a server's or a volume's metadata.
type Item struct{ Key, Value string }

// Entry makes an Item an entry of a shared list.
func (i Item) Entry() engine.Entry { return engine.Entry{Key: i.Key, Value: i.Value} }

// Metadata is a resource's metadata. The stamp is kept in it, under keys that begin with the format's name.
type Metadata struct {
	Items []Item
	// stamp holds those keys as they were read.
	stamp map[string]string
}

// ReadMetadata separates the user's keys from the stamp's.
func ReadMetadata(raw map[string]string) (Metadata, engine.Stamp) {
	m := Metadata{stamp: map[string]string{}}
	var words []string
	for _, key := range slices.Sorted(maps.Keys(raw)) {
		if strings.HasPrefix(key, mark.Format) {
			m.stamp[key] = raw[key]
			words = append(words, strings.Fields(raw[key])...)
		} else {
			m.Items = append(m.Items, Item{key, raw[key]})
		}
	}
	return m, mark.ParseStamp(words)
}

// Request returns the metadata for a create.
func (m Metadata) Request(stamp engine.Stamp) map[string]string {
	raw := stampKeys(stamp)
	for _, item := range m.Items {
		raw[item.Key] = item.Value
	}
	return raw
}

// Lines joins words into as few values as hold them, each beginning with the format's name.
func Lines(words []string) []string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= TextRoom {
			lines[last] += " " + word
		} else {
			lines = append(lines, mark.Format+" "+word)
		}
	}
	return lines
}

func stampKeys(stamp engine.Stamp) map[string]string {
	keys := map[string]string{}
	head, records := stamp.Parts()
	if stamp.Mark != nil {
		// Notes that do not fit beside the mark go with the records.
		for len(head) > 1 && len(strings.Join(head, " ")) > TextRoom {
			head, records = head[:len(head)-1], append(records, head[len(head)-1])
		}
		keys[mark.Format] = strings.Join(head, " ")
	}
	for i, line := range Lines(records) {
		keys[fmt.Sprintf("%s-%d", mark.Format, i+1)] = line
	}
	return keys
}

// UpdateMetadata writes the edit's metadata and stamp key by key, which leaves other writers' keys alone.
func UpdateMetadata[S any](ctx context.Context, s *client.Service, path string, have Metadata, e *engine.Edit[S]) error {
	want := stampKeys(StampFor(e))
	var drop []string
	for _, item := range engine.Removed[Item](e, "metadata") {
		drop = append(drop, item.Key)
	}
	// The mark's own key sorts first, and so is removed last.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(have.stamp))) {
		if _, kept := want[key]; !kept {
			drop = append(drop, key)
		}
	}
	maps.DeleteFunc(want, func(key, value string) bool { return have.stamp[key] == value })
	for _, added := range engine.Added[Item](e, "metadata") {
		want[added.Item.Key] = added.Item.Value
	}

	if len(want) > 0 {
		if err := client.Post(ctx, s, path+"/metadata", "metadata", want); err != nil {
			return err
		}
	}
	return DeleteEach(ctx, s, path+"/metadata", drop)
}
