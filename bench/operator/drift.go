package main

import (
	"context"
	"fmt"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/rig"
)

// timeRepair takes the security groups off a port behind the operator's back, and times their return.
// during is to call await while an operator is running.
func timeRepair(t cloudtest.T, r *rig.Rig, name string, during func(await func(context.Context) error) error) (took time.Duration, err error) {
	user := cloudtest.LogIn(t, r.Cloud)
	port := user.Pick(user.Query(cloudtest.Port, "name="+name), name)
	start := time.Now()
	user.Update(port, "{security_groups: []}")
	err = during(func(ctx context.Context) error {
		defer func() { took = time.Since(start) }()
		return rig.Await(ctx, func() bool { return user.Read(port).Text("security_groups") != "" })
	})
	if err != nil {
		return 0, fmt.Errorf("Port/%s was not repaired: %w", name, err)
	}
	return took, nil
}
