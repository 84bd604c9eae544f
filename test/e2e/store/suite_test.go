package store_test

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// conform runs what must hold on every back end.
func conform(t *testing.T, empty func(*testing.T) place) {
	t.Helper()
	var group sync.WaitGroup // the cases mostly wait, so t.Parallel's limit would only slow them
	for name, test := range map[string]func(*testing.T, place){
		"odd text": oddText, "conflicts": conflicts, "one saver wins": oneSaverWins, "one creator wins": oneCreatorWins,
		"a save races a removal": saveRacesRemoval, "kOps": kOpsLayout, "similar names": similarNames, "bad names": badNames,
		"removal": removal, "locks": locks, "keys": keys, "format 1": format1, "a newer format": newerFormat, "the server's condition": condition,
	} {
		group.Go(func() { t.Run(name, func(t *testing.T) { test(t, empty(t)) }) })
	}
	group.Wait()
}

func oddText(t *testing.T, p place) {
	c := &store.Cluster{Name: "a.example", Owner: "c-chosen", ProjectDigest: "0123"}
	for _, text := range []string{
		"", "\n", "\n\na\n\n", "no newline", "  indented\nless\n", "\ttab\n", "\n\ta\n", "a: b \r\nc: d\r\n", "---\na\n...\n", "# only\n",
		"null", "\ufeffa\n", "a\u2028b\u0085\n", "\x00\x1b\n", "\xff\xfe\n", "é 🙂\n", strings.Repeat("long ", 1000) + "\n",
	} {
		c.Documents = append(c.Documents, store.Document{Kind: "InstanceGroup", Name: "~", Text: text})
	}
	check(t, p.Create(t.Context(), c), nil)
	same(t, c.Owner, "c-chosen")
	same(t, p.load(c.Name), c)
}

func conflicts(t *testing.T, p place) {
	mine := p.create("a.example")
	same(t, regexp.MustCompile(`^c-[a-z2-7]{12}$`).MatchString(mine.Owner), true)
	check(t, p.Create(t.Context(), cluster(mine.Name)), store.ErrExists)
	theirs := p.load(mine.Name)
	for _, mine.ProjectDigest = range []string{"second", "third"} {
		check(t, p.Save(t.Context(), mine), nil)
		check(t, p.Save(t.Context(), theirs), store.ErrConflict)
		check(t, p.Remove(t.Context(), theirs), store.ErrConflict)
		same(t, p.load(mine.Name), mine)
	}
	says(t, p.Save(t.Context(), cluster(mine.Name)), "not read from the store")
}

// race runs n calls at once, and returns the one that did not fail with lost.
func race(t *testing.T, n int, lost error, call func(i int) error) int {
	t.Helper()
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = call(i) })
	}
	group.Wait()
	var winners []int
	for i, err := range errs {
		if !errors.Is(err, lost) {
			check(t, err, nil)
			winners = append(winners, i)
		}
	}
	same(t, len(winners), 1)
	return winners[0]
}

func oneSaverWins(t *testing.T, p place) {
	p.create("a.example")
	for _, changes := range []int{1, 3} { // at first, all make the same change
		read := p.load("a.example")
		copies := make([]store.Cluster, 3)
		winner := race(t, len(copies), store.ErrConflict, func(i int) error {
			copies[i] = *read
			copies[i].ProjectDigest = fmt.Sprint(i % changes)
			return p.Save(t.Context(), &copies[i])
		})
		same(t, p.load("a.example"), &copies[winner])
	}
}

func oneCreatorWins(t *testing.T, p place) {
	competitors := []*store.Cluster{cluster("a.example"), cluster("a.example"), cluster("a.example")}
	winner := competitors[race(t, len(competitors), store.ErrExists, func(i int) error { return p.Create(t.Context(), competitors[i]) })]
	same(t, p.load("a.example"), winner)
	p.keys(winner)
	same(t, len(p.objects("")), 3)
}

func saveRacesRemoval(t *testing.T, p place) {
	copies := []*store.Cluster{p.create("a.example"), p.load("a.example")}
	calls := []func() error{func() error { return p.Save(t.Context(), copies[0]) }, func() error { return p.Remove(t.Context(), copies[1]) }}
	if race(t, 2, store.ErrConflict, func(i int) error { return calls[i]() }) == 0 {
		p.keys(p.load("a.example"))
	} else {
		same(t, p.objects(""), nil)
	}
}

func kOpsLayout(t *testing.T, p place) {
	overtaken := p.create("taken.example")
	for _, key := range []string{"config", "instancegroup/nodes", "instancegroup/bastions", "pki/private/ca/keyset.yaml"} {
		p.put("k.example/"+key, "# "+key)
	}
	p.put("taken.example/config", "")
	p.put("backups/notes", "no cluster")
	p.put("readme", "no cluster")
	before := p.objects("")

	same(t, p.names(), []string{"k.example", "taken.example"})
	c := p.load("k.example")
	same(t, c, &store.Cluster{Name: "k.example", ByKOps: true, Documents: []store.Document{
		{Kind: "Cluster", Name: "k.example", Text: "# config"},
		{Kind: "InstanceGroup", Name: "bastions", Text: "# instancegroup/bastions"},
		{Kind: "InstanceGroup", Name: "nodes", Text: "# instancegroup/nodes"},
	}})
	for _, c := range []*store.Cluster{c, cluster("k.example"), overtaken} {
		check(t, p.Create(t.Context(), c), store.ErrKOps)
		check(t, p.Save(t.Context(), c), store.ErrKOps)
		check(t, p.Remove(t.Context(), c), store.ErrKOps)
	}
	_, err := p.Keys(t.Context(), c)
	check(t, err, store.ErrKOps)
	same(t, p.objects(""), before)
}

func similarNames(t *testing.T, p place) {
	others := []string{"a", "a.example-2", "a.example.org", "b.a.example"}
	for _, name := range others {
		p.create(name)
	}
	before := p.objects("")
	check(t, p.Remove(t.Context(), p.create("a.example")), nil)
	same(t, p.names(), others)
	same(t, p.objects(""), before)
}

func badNames(t *testing.T, p place) {
	for _, name := range []string{"", ".", "..", "../a", "a/b", "/a", `a\b`, "a%2fb", "a b", "A", "a\n", strings.Repeat("a", 254)} {
		says(t, p.Create(t.Context(), cluster(name)), "a name is")
		says(t, p.Remove(t.Context(), cluster(name)), "a name is")
		_, err := p.Load(t.Context(), name)
		says(t, err, "a name is")
	}
	same(t, p.names(), nil)
}

func removal(t *testing.T, p place) {
	first := p.create("a.example")
	firstKeys, stale := p.keys(first), p.load(first.Name)
	check(t, p.Save(t.Context(), first), nil)
	check(t, p.Remove(t.Context(), first), nil)
	_, err := p.Load(t.Context(), first.Name)
	check(t, err, store.ErrNotFound)
	check(t, p.Save(t.Context(), stale), store.ErrConflict)
	same(t, p.objects(""), nil)

	second := p.create(first.Name)
	same(t, p.keys(second).CA == firstKeys.CA, false)
	before := p.objects("")
	check(t, p.Save(t.Context(), stale), store.ErrConflict)
	check(t, p.Save(t.Context(), first), store.ErrConflict)
	check(t, p.Remove(t.Context(), stale), store.ErrConflict)
	check(t, p.Remove(t.Context(), first), nil)
	_, err = p.Keys(t.Context(), stale)
	check(t, err, store.ErrNotFound)
	same(t, p.objects(""), before)
}

func keys(t *testing.T, p place) {
	c := p.create("a.example")
	made := p.keys(c)
	for name, authority := range map[string]store.Authority{"kubernetes": made.CA, "etcd-ca": made.EtcdCA, "front-proxy-ca": made.FrontProxyCA} {
		block, _ := pem.Decode([]byte(authority.Certificate))
		certificate := must(x509.ParseCertificate(block.Bytes))(t)
		same(t, certificate.Subject.CommonName, name)
		check(t, certificate.CheckSignatureFrom(certificate), nil)
	}
	same(t, strings.Contains(fmt.Sprintf("%v %+v %#v", made, made, made), "PRIVATE"), false)
	check(t, p.Save(t.Context(), c), nil)
	same(t, p.keys(p.load(c.Name)), made)

	key, text := p.find("keys.yaml")
	for _, damaged := range []string{text[:len(text)-100], "format: 1\nca: SECRET\n", "format: SECRET\n"} {
		p.put(key, damaged)
		_, err := p.Keys(t.Context(), c)
		says(t, err, "damaged")
		same(t, strings.Contains(err.Error(), "SECRET"), false)
	}
	check(t, p.raw.Delete(t.Context(), key), nil)
	_, err := p.Keys(t.Context(), c)
	says(t, err, "missing")
}

// format1 opens a store that must never be written afresh: it stands for those that users have.
func format1(t *testing.T, p place) {
	golden := os.DirFS("testdata/format-1")
	check(t, fs.WalkDir(golden, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p.put(path, string(must(fs.ReadFile(golden, path))(t)))
		}
		return err
	}), nil)
	c := p.load("demo.k8s.local")
	same(t, c, &store.Cluster{Name: "demo.k8s.local", Owner: "c-abcdefgh2345", ProjectDigest: "0f3a", Documents: []store.Document{
		{Kind: "Cluster", Name: "demo.k8s.local", Text: "# Ours.\nkind: Cluster\n"},
		{Kind: "InstanceGroup", Name: "nodes", Text: "kind: InstanceGroup\nspec:\n  minSize: 3\n"},
	}})
	p.keys(c)
	check(t, p.Save(t.Context(), c), nil)
	p.find("00000003.yaml")
}

func newerFormat(t *testing.T, p place) {
	p.create("a.example")
	for _, file := range []string{"00000001.yaml", "current.yaml"} {
		key, _ := p.find(file)
		p.put(key, "format: 99\nid: [another, shape]\ndocuments: 7\n")
		_, err := p.Load(t.Context(), "a.example")
		says(t, err, file+" has format 99")
		says(t, p.Create(t.Context(), cluster("a.example")), "upgrade Plumb")
	}
}

// condition shows that the server itself refuses to overwrite, for Create does not look first.
func condition(t *testing.T, p place) {
	p.put("object", "first")
	check(t, p.raw.Create(t.Context(), "object", []byte("second")), bucket.ErrPresent)
	same(t, p.objects(""), map[string]string{"object": "first"})
}
