package machine

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
	"k8s.io/apimachinery/pkg/api/resource"

	"plumb.dev/plumb/internal/engine"
)

// unit is one of vSphere's, with its size in the spec's.
type unit struct {
	name string
	size int64
}

var (
	megahertz = unit{"MHz", 1e6}
	mebibytes = unit{"MiB", 1 << 20}
	cores     = unit{"cores", 1}
)

// amount distinguishes 0 from omitted, which is its zero value.
type amount struct {
	value int64
	unit  unit
}

const unlimited = -1

func (u unit) amount(value int64) amount { return amount{value, u} }

// of rounds up.
func (u unit) of(q *resource.Quantity) amount {
	switch {
	case q == nil:
		return amount{}
	case q.Sign() < 0:
		return u.amount(unlimited)
	default:
		return u.amount((q.Value() + u.size - 1) / u.size)
	}
}

func (a amount) given() bool { return a != amount{} }

func (a amount) String() string {
	if a.value == unlimited {
		return "unlimited"
	}
	return fmt.Sprint(a.value, " ", a.unit.name)
}

// allocation is a VM's claim on its host's processors or memory.
type allocation struct {
	request, limit amount
	shares         int32
}

func observeAllocation(info *types.ResourceAllocationInfo, u unit) allocation {
	a := allocation{request: u.amount(0), limit: u.amount(unlimited)}
	if info == nil {
		return a
	}
	if info.Reservation != nil {
		a.request.value = *info.Reservation
	}
	if info.Limit != nil {
		a.limit.value = *info.Limit
	}
	if info.Shares != nil {
		a.shares = info.Shares.Shares
	}
	return a
}

// change is nil if there is none. Shares that are not to change keep their level, and so still follow the VM's size.
func (a allocation) change(have allocation, info *types.ResourceAllocationInfo) *types.ResourceAllocationInfo {
	if a == have {
		return nil
	}
	next := &types.ResourceAllocationInfo{Reservation: &a.request.value, Limit: &a.limit.value}
	if a.shares != have.shares {
		next.Shares = &types.SharesInfo{Level: types.SharesLevelCustom, Shares: a.shares}
	} else if info != nil {
		next.Shares = info.Shares
	}
	return next
}

// option is a key of a VM's extraConfig.
type option struct {
	key, value string
	// secret is what to send for a key of which the inventory, and so value, has only a digest.
	secret string
}

func (o option) entry() engine.Entry { return engine.Entry{Key: o.key, Value: o.value} }

// equivalent allows for vSphere's way of writing booleans in capitals.
func (o option) equivalent(other option) bool {
	boolean := strings.EqualFold(o.value, "true") || strings.EqualFold(o.value, "false")
	return o.key == other.key && (o.value == other.value || boolean && strings.EqualFold(o.value, other.value))
}

func sortedOptions(values map[string]string) []option {
	var options []option
	for _, key := range slices.Sorted(maps.Keys(values)) {
		options = append(options, option{key: key, value: values[key]})
	}
	return options
}

// encodeMap is the same for equal maps, and empty for an empty one.
func encodeMap(values map[string]string) string {
	var text strings.Builder
	for _, o := range sortedOptions(values) {
		text.WriteString(o.key + "=" + o.value + "\n")
	}
	return text.String()
}

func shortHash(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }
