package octavia

import (
	"fmt"
	"testing"
	"unsafe"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

// cluster returns a listener with a member for each of so many nodes: its spec, and as the cloud has it.
func cluster(nodes int) (api.Listener, listener) {
	spec := api.Listener{Protocol: "TCP", Port: 80, Pool: &api.Pool{MemberPort: 30080, MemberSubnetRef: engine.ByID("nodes")}}
	var wires []memberWire
	for i := range nodes {
		address := fmt.Sprintf("10.0.%d.%d", i/250, i%250+1)
		spec.Pool.Members = append(spec.Pool.Members, api.Member{Address: address})
		wires = append(wires, memberWire{part: part{Up: true, Status: active}, Address: address, Port: 30080, SubnetID: "nodes", Weight: 1})
	}
	have := listener{Protocol: "TCP", Port: 80, pool: &pool{Protocol: "TCP", Method: "ROUND_ROBIN", members: newMemberSet(wires)}}
	have.value = have.describe()
	return spec, have
}

func compared(spec api.Listener, have listener) listener {
	want := balancer{Listeners: []listener{desireListener(spec, &engine.Resolver{}, "")}}
	lateInitBalancer(&want, balancer{Listeners: []listener{have}})
	return want.Listeners[0]
}

func TestComparingMembersAllocatesNothingForEach(t *testing.T) {
	allocations := func(nodes int) float64 {
		spec, have := cluster(nodes)
		return testing.AllocsPerRun(10, func() {
			if compared(spec, have).value != have.value {
				t.Fatal("equal members differ")
			}
		})
	}
	if few, many := allocations(5), allocations(500); many > few+10 {
		t.Errorf("500 members take %v allocations, and 5 take %v", many, few)
	}
	if size := unsafe.Sizeof(member{}); size > 16 {
		t.Errorf("a member takes %d bytes", size)
	}
}

func TestAPlanNamesJustTheMembersThatDiffer(t *testing.T) {
	spec, have := cluster(500)
	spec.Pool.Members[0].Weight = new(0)
	spec.Pool.Members[1].Address = "2001:DB8::0:1"
	spec.Pool.Members = append(spec.Pool.Members, spec.Pool.Members[1], spec.Pool.Members[2])
	was, now, effect := describeChange(have, compared(spec, have), nil)
	const want = "TCP 80: members 500 → members +[2001:db8::1]:30080 -10.0.0.2:30080 ~10.0.0.1:30080 (weight 0), in place"
	if got := fmt.Sprintf("%s → %s, %s", was, now, effect); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func BenchmarkComparing400PoolsOf500Members(b *testing.B) {
	spec, have := cluster(500)
	for b.Loop() {
		for range 400 {
			compared(spec, have)
		}
	}
}
