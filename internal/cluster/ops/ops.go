// Package ops has the operations on a stored cluster: create, update, rolling update, upgrade, backup, restore,
// rotation, validate and delete.
// The command line only parses flags, calls an operation and prints.
//
// An operation is a method of [Env], which holds the state store, a login, the user's options and two small
// interfaces for talking to the user. Most follow the same steps:
//
//  1. Observe. [Env.Observe] expands the spec into the engine's roots and reads the cloud. Which members a group has
//     depends on the servers that exist, so it expands the spec twice. The result is a [Cluster].
//  2. Preview. The engine plans. Nothing has been written so far.
//  3. Check. The engine knows about resources, but not about etcd or Kubernetes, so the operation refuses a plan
//     that would harm either. Such checks are functions of the plan's changes, such as checkUpdate.
//  4. Prepare, only if the [Reviewer] approves the plan: get the secrets and upload the program that new servers need,
//     drain the servers that will be deleted, and remove them from etcd.
//  5. Offer the plan to the Reviewer, which shows it and, if it is approved, applies it.
//  6. Update the state store. For a delete this comes last, so that the keys outlive the servers that need them.
//
// Each operation decides from the store, the cloud and the cluster as they are, so running it again continues after a
// failure or an interrupt. Only a restore and a rotation of the keys record that they have begun, in [store.Status],
// since that decides what new servers are given. Operations that replace servers run under [Env.Exclusively].
//
// A rolling update applies many small plans instead of one. Package rollout chooses the order, and calls back into
// the fleet type here, which edits the cluster's membership and lets the engine converge on it.
//
// To add an operation, give it a file with a method on Env, or on Cluster if it needs the servers or the Kubernetes
// API. Return what is to be printed as values. The tests run operations against the sandbox; see newTestEnv.
package ops

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

// Env is what operations need from their caller.
type Env struct {
	Options
	Reporter
	Reviewer
	Store *store.Store
	// Login is called only by operations that need the cloud, and may be called more than once.
	Login func(context.Context) (*Project, error)
	// Credential is nil unless the user supplies the application credential for new servers of the control plane.
	Credential func() (config.OpenStack, error)
	// Getenv has the settings for a backupStore in S3.
	Getenv func(string) string
	// User names the holder of a lock to others.
	User string

	// WouldRefuse is set by a preview that has found a reason why the operation cannot be carried out.
	WouldRefuse bool
}

// Options are the user's choices that several operations share.
type Options struct {
	// Apply is false for a run that only shows what it would do.
	Apply    bool
	Approval engine.Approval
	// CloudOnly skips everything that needs the Kubernetes API, such as draining.
	CloudOnly    bool
	DrainTimeout time.Duration
	// ReinstallAddons has an update install the add-ons that have not changed too.
	ReinstallAddons bool
	// SkipBackup and SkipDownloadCheck leave out what otherwise comes before a control-plane server is deleted.
	SkipBackup, SkipDownloadCheck bool

	// APIServer overrides the address of the Kubernetes API, and Internal selects its address in the cluster's network.
	APIServer string
	Internal  bool
	// Kubeconfig is a file to log in with, instead of a certificate issued from the stored keys.
	Kubeconfig string
	// Network carries the connections to the Kubernetes API and to the download sites.
	Network dial.Network
	// Sandbox means that the servers run nothing, so their addresses must not be dialled.
	Sandbox bool
	// Controller is the path of plumb-controller. If it is empty, the file is looked for beside this program.
	Controller string
}

// Reporter takes an operation's messages.
type Reporter interface {
	// Say is for the operation's own output, and Note for remarks beside it.
	Say(string)
	Note(string)
	Warn(string)
}

// Reviewer shows plans to the user, and applies those that the user approves.
type Reviewer interface {
	Show(*runner.Plan)
	// ShowImpacts lists what else is lost with a server that an operation replaces outside a plan.
	ShowImpacts([]engine.Impact)
	// Approves reports whether Offer would apply the plan. It asks nothing.
	Approves(*runner.Plan) bool
	// Offer shows the plan. With [Options.Apply] it also applies it, and fails unless every change settles.
	Offer(context.Context, *runner.Plan) error
}

// Project is a login to an OpenStack project.
type Project struct {
	Session *client.Session
	// Config is what the session logged in with. The cluster's cloud controller manager gets the same endpoint.
	Config config.OpenStack
	Runner runner.Config
}

// digest identifies the project and the region in the state store, which holds no cloud ids.
func (p *Project) digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.Session.ProjectID+"/"+p.Session.Region)))
}

func (p *Project) newRunner(options engine.Options, locate func([]engine.Problem) error) *runner.Runner {
	options.Scope = p.Session.ProjectID
	return p.Runner.New(openstack.Drivers(p.Session), options, locate)
}
