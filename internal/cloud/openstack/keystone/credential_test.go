package keystone

import (
	"fmt"
	"strings"
	"testing"
)

func TestMemberRoles(t *testing.T) {
	for held, want := range map[string]string{
		"admin manager member reader":                      "[{member} {reader}] true",
		"member load-balancer_member heat_stack_owner":     "[{member} {load-balancer_member}] true",
		"_member_ creator":                                 "[{_member_}] true",
		"Member ResellerAdmin":                             "[{Member}] true",
		"administrator compute_operator network_operator":  "[{compute_operator} {network_operator}] false",
		"admin service reader load-balancer_admin manager": "[] false",
	} {
		roles, standard := MemberRoles(strings.Fields(held))
		if got := fmt.Sprintf("%v %t", roles, standard); got != want {
			t.Errorf("%s: got %s, want %s", held, got, want)
		}
	}
}
