package octavia

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// differences alone decides whether a listener is as wanted.
func differences(have, want listener) []change {
	var p patch
	exact(&p, "protocol", have.Protocol, want.Protocol)
	p.listener(have, want)
	switch {
	case have.pool != nil && want.pool != nil:
		p.changes = append(p.changes, poolDifferences(have.pool, want.pool)...)
	case have.pool != want.pool:
		p.note("pool", have.pool.summary(), want.pool.summary())
	}
	if len(have.unusedPools) > 0 {
		p.note("unused pools", strconv.Itoa(len(have.unusedPools)), "0")
	}
	return p.changes
}

func poolDifferences(have, want *pool) []change {
	var p patch
	exact(&p, "pool.protocol", have.Protocol, want.Protocol)
	if members := compareMembers(have, want.wanted); !members.none() {
		p.note(membersField, strconv.Itoa(len(have.members.all)), members.describe(have.members))
	}
	retyped := exact(&p, "monitor", have.monitor.typeName(), want.monitor.typeName()) != nil
	p.pool(have, want)
	if !retyped && have.monitor != nil {
		p.monitor(have.monitor, want.monitor)
	}
	return p.changes
}

const membersField = "members"

// describeChange describes what differs: "TCP 80: monitor.delay 5" and "10".
func describeChange(have, want listener, _ engine.Names) (was, now string, effect engine.Effect) {
	changes := differences(have, want)
	was = have.key() + ": " + strings.Join(kind.Map(changes, func(c change) string { return c.field + " " + c.was }), ", ")
	now = strings.Join(kind.Map(changes, func(c change) string { return c.field + " " + c.now }), ", ")
	if len(changes) == 1 && changes[0].field != membersField {
		now = changes[0].now
	}
	if have.Protocol != want.Protocol || (have.pool != nil && want.pool != nil && have.pool.Protocol != want.pool.Protocol) {
		effect = engine.Disruptive
	}
	return was, now, effect
}

func (c memberChanges) describe(have *memberSet) string {
	words := kind.Map(c.add, func(m wantedMember) string { return "+" + m.String() })
	say := func(format string, indexes ...int) {
		for _, i := range indexes {
			words = append(words, fmt.Sprintf(format, have.all[i]))
		}
	}
	say("-%s", c.remove...)
	for _, i := range slices.Sorted(maps.Keys(c.edit)) {
		var p patch
		is, m := have.all[i], c.edit[i]
		number(&p, "weight", new(int(is.weight)), m.weight)
		exact(&p, "monitorPort", int(is.monitorPort), m.monitorPort)
		exact(&p, "adminStateUp", !is.down, true)
		say("~%s ("+strings.Join(kind.Map(p.changes, func(c change) string { return c.field + " " + c.now }), ", ")+")", i)
	}
	say("~%s (another subnet)", c.move...)
	say("~%s (out of ERROR)", c.repair...)
	return someOf(words)
}

func someOf(words []string) string {
	const most = 6
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], " "), len(words)-most)
	}
	return strings.Join(words, " ")
}

func (l listener) entry() engine.Entry {
	if l.value == "" {
		l.value = l.describe()
	}
	return engine.Entry{Key: l.key(), Value: l.value}
}

// describe sums a listener up, and ends in a digest that changes with every step that has any effect.
func (l listener) describe() string {
	sum := digest(l.part.condition(), encode(l.request()))
	for _, p := range append([]*pool{l.pool}, l.unusedPools...) {
		sum = digest(strconv.FormatUint(uint64(sum), 16), p.fingerprint())
	}
	sources := cmp.Or(strings.Join(kind.SortedText(restriction(l.CIDRs)), " "), "anywhere")
	return fmt.Sprintf("%s from %s to %s #%08x", l.Protocol, sources, cmp.Or(l.pool.summary(), "no pool"), sum>>32)
}

func (p *pool) summary() string {
	if p == nil {
		return ""
	}
	count := p.size()
	text := strconv.Itoa(count) + " members"
	if count == 1 {
		text = "1 member"
	}
	if p.monitor != nil {
		text += " checked by " + p.monitor.Type
	}
	return text
}

func (p *pool) size() int {
	if p.members != nil {
		return len(p.members.all)
	}
	return p.wanted.len()
}

func (p *pool) fingerprint() string {
	if p == nil {
		return ""
	}
	text := p.condition() + encode(p.request())
	if p.monitor != nil {
		text += p.monitor.condition() + encode(p.monitor.request())
	}
	if p.members != nil {
		return text + strconv.FormatUint(p.members.digest, 16)
	}
	return text + strconv.FormatUint(p.wanted.digest(), 16)
}

// condition leaves out the times, which move with a write that changes nothing too.
func (p part) condition() string { return fmt.Sprint(p.ID, p.Up, p.Status) }

func encode[B listenerBody | poolBody | monitorBody](body B) string {
	text, _ := json.Marshal(body) // These types always encode.
	return string(text)
}

// hash is FNV-1a, without the allocations of hash/fnv. It is the same in every process, as a plan's digest has to be.
type hash uint64

const fnvBasis, fnvPrime = 14695981039346656037, 1099511628211

func digest(texts ...string) hash {
	h := hash(fnvBasis)
	for _, text := range texts {
		for i := range len(text) {
			h = (h ^ hash(text[i])) * fnvPrime
		}
		h *= fnvPrime
	}
	return h
}

// with ends a hash that is to be summed with others, and so has to be well mixed.
func (h hash) with(numbers ...int) uint64 {
	for _, n := range numbers {
		h = (h ^ h>>29 ^ hash(n)) * fnvPrime
	}
	return uint64((h ^ h>>29) * fnvPrime)
}
