package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"plumb.dev/plumb/bench/workload"
)

const plumb, openTofu, bareClient = "Plumb", "OpenTofu", "Bare client"

// A contender does each step as one process, at its defaults.
type contender struct {
	name    string
	command func(context.Context, step) *exec.Cmd
}

//go:embed w.tf
var configuration string

// contenders also writes into dir what they need.
func contenders(dir string, s settings) ([]contender, error) {
	self, err := os.Executable()
	program, pathErr := filepath.Abs(s.plumb)
	third := workload.W
	third.ThirdGroup = true
	err = errors.Join(err, pathErr)
	for name, text := range map[string]string{
		"two.yaml": workload.W.Manifests(""), "three.yaml": third.Manifests(""), "w.tf": configuration,
		".tofurc": fmt.Sprintf("provider_installation {\n  dev_overrides { \"terraform-provider-openstack/openstack\" = %q }\n}\n", s.providers),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return []contender{
		{plumb, func(ctx context.Context, st step) *exec.Cmd {
			return exec.CommandContext(ctx, program, append(map[step][]string{
				create:     {"apply", "--yes", "-f", "two.yaml"},
				noChanges:  {"plan", "--detailed-exitcode", "-f", "two.yaml"},
				thirdGroup: {"apply", "--yes", "-f", "three.yaml"},
				remove:     {"delete", "--yes", "-f", "three.yaml"},
			}[st], "--owner", "bench")...)
		}},
		{openTofu, func(ctx context.Context, st step) *exec.Cmd {
			return exec.CommandContext(ctx, s.tofu, map[step][]string{
				create:     {"apply", "-auto-approve", "-var", "groups_per_port=2"},
				noChanges:  {"plan", "-detailed-exitcode", "-var", "groups_per_port=2"},
				thirdGroup: {"apply", "-auto-approve", "-var", "groups_per_port=3"},
				remove:     {"destroy", "-auto-approve", "-var", "groups_per_port=3"},
			}[st]...)
		}},
		{bareClient, func(ctx context.Context, st step) *exec.Cmd {
			return exec.CommandContext(ctx, self, "-bare", string(st))
		}},
	}, err
}
