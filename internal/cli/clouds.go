package cli

import (
	"context"
	"errors"
	"slices"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack"
	osclient "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/vsphere"
	vcclient "plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/version"
)

// clouds are what one command has logged in to: a project, a vCenter, or both.
type clouds struct {
	project *osclient.Session
	login   cloudconfig.OpenStack
	// cloudName is how plans name the project's cloud.
	cloudName display.Cloud
	vcenter   *vcclient.Session
	// entry is the vCenter as its config has it.
	entry   cloudconfig.VSphereEntry
	drivers []*engine.Driver
	closers []func() error
}

func (c *clouds) close() error {
	var errs []error
	for _, closer := range slices.Backward(c.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

// describeScope fills in what a plan is about, and returns it as a digest takes it.
func (c *clouds) describeScope(plan *display.Plan) (scope string) {
	if c.project != nil {
		plan.ProjectID, plan.ProjectName, plan.Region = c.project.ProjectID, c.project.ProjectName, c.project.Region
		plan.Cloud, scope = c.cloudName, c.project.ProjectID+c.project.Region
	}
	if c.vcenter != nil {
		plan.VCenter, scope = c.vcenter.Server, scope+c.vcenter.InstanceUUID
	}
	return scope
}

// needs says which clouds a command works on: those of its manifests, and those that its flags name.
// Only with no manifests do the variables count, so that they never widen --prune.
func (j *job) needs() (onOpenStack, onVSphere bool) {
	onOpenStack, onVSphere = j.cloud != "", j.vsphereConfig != "" || len(j.declared.templates) > 0
	for _, d := range j.declared.objects {
		_, isMachine := object.VCenterOf(d.Value, j.declared.inputs)
		onOpenStack, onVSphere = onOpenStack || !isMachine, onVSphere || isMachine
	}
	if len(j.files) == 0 {
		onOpenStack = onOpenStack || j.sandbox || j.Getenv("OS_CLOUD") != "" || j.Getenv("OS_AUTH_URL") != ""
		onVSphere = onVSphere || j.sandbox || (!onOpenStack && j.Getenv("GOVC_URL") != "")
	}
	return onOpenStack || !onVSphere, onVSphere
}

func (j *job) logIn(ctx context.Context) error {
	onOpenStack, onVSphere := j.needs()
	if onOpenStack {
		if err := j.logInToOpenStack(ctx); err != nil {
			return err
		}
	}
	if onVSphere {
		return j.logInToVCenter(ctx)
	}
	return nil
}

func (j *job) logInToOpenStack(ctx context.Context) error {
	var config cloudconfig.OpenStack
	var warnings []string
	var err error
	if j.sandbox {
		config, err = j.openSandbox()
	} else {
		config, warnings, err = cloudconfig.LoadOpenStack(j.cloud, j.Getenv)
	}
	j.warn(warnings)
	if err != nil {
		return err
	}
	if j.project, err = osclient.Connect(ctx, config, osclient.Options{QPS: j.qps, UserAgent: "plumb/" + version.String(), Network: j.Network}); err != nil {
		return err
	}
	j.login, j.cloudName = config, display.Cloud{Name: config.Cloud}
	if !j.sandbox {
		j.cloudName.Host = j.project.KeystoneHost
	}
	j.closers = append(j.closers, func() error { j.project.Close(); return nil })
	j.drivers = append(j.drivers, openstack.Drivers(j.project)...)
	return nil
}

func (j *job) logInToVCenter(ctx context.Context) (err error) {
	if j.entry, err = j.vcenterEntry(); err != nil {
		return err
	}
	if j.vcenter, err = vcclient.Connect(ctx, j.entry.VCenter, vcclient.Options{QPS: j.qps, UserAgent: "plumb/" + version.String(), Network: j.Network}); err != nil {
		return err
	}
	j.closers = append(j.closers, func() error { j.vcenter.Close(); return nil })
	j.drivers = append(j.drivers, vsphere.Drivers(j.vcenter)...)
	return nil
}

// vcenterEntry takes credentials only from the user's own config: a manifest chooses among its vCenters, and adds none.
func (j *job) vcenterEntry() (entry cloudconfig.VSphereEntry, err error) {
	if !j.sandbox || j.vsphereConfig != "" {
		load := cloudconfig.LoadVCenters
		if j.sandbox {
			load = cloudconfig.LoadForSandbox
		}
		entries, warnings, err := load(j.vsphereConfig, j.Getenv)
		j.warn(warnings)
		if err != nil {
			return entry, err
		}
		if len(entries) == 0 {
			return entry, errors.New("no vCenter is named; give --vsphere-config FILE, or set GOVC_URL, or try --sandbox")
		}
		if j.sandbox && entries[0].Server == "" {
			entry = entries[0]
		} else if entry, err = cloudconfig.PickVCenter(entries, j.declared.vcenter.Server); err != nil {
			return entry, err
		}
	}
	if j.sandbox {
		entry.VCenter, err = j.openSandboxVCenter()
		return entry, err
	}
	entry.VCenter, err = entry.Pinned(j.declared.vcenter.Thumbprint)
	return entry, err
}

func (j *job) warn(warnings []string) {
	for _, warning := range warnings {
		j.stderr.Warn(warning)
	}
}
