// Package machine is the kind VSphereMachine: a VM that is cloned from a template.
//
// Nearly every write to vCenter is a task. Each step here starts one and returns, and what must outlast the process,
// such as that a VM is still to be started, is noted on the VM itself.
package machine

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
)

// Kind is the kind's name.
const Kind = "VSphereMachine"

// Spec is a machine's spec, with the content of the Secret that it names.
type Spec struct {
	api.VSphereMachineSpec
	UserData []byte
	// Format is cloud-config, which is assumed, or ignition.
	Format string
	Role   Role
}

// Role is what Cluster API says of a machine beyond the fields of a spec.
type Role struct {
	// Machine is the name from which the VM's is derived, in place of the object's.
	Machine string
	// ComputeCluster is where a new VM's pool has to be.
	ComputeCluster string
	// ImpliesGroup says that nobody asked for the anti-affinity group, so a lone host is no mistake.
	ImpliesGroup bool
}

type ref = types.ManagedObjectReference

type machine struct {
	Name                                    string
	Datacenter, Folder, Pool, Datastore     string
	StoragePolicy, CryptoProfile, CryptoKey string
	Group, VMGroup                          group
	CPUs                                    int32
	Cores                                   amount
	MemoryMiB                               int64
	CPU, Memory                             allocation
	DiskGiB                                 int32
	MoreDisksGiB                            []int32
	Disks                                   []disk
	NICs                                    []nic
	Guest                                   metadata
	Tags                                    []string
	WatchTags                               bool
	Keys                                    []option
	PCI                                     []pci
	Version, FTEncryption, MoveEncryption   string
	NestedHV                                *bool
	Stop                                    stop
	Power                                   power

	// vCenter does not keep these. Of a VM that is seen, template and cloneMode are as its notes have them.
	template, snapshot, derivedName string
	cloneMode                       api.CloneMode
	userData                        map[string]string
	network                         api.NetworkSpec
	hostGroup                       string
	role                            Role
	// inherited says that the VM is named by a provider id, and so was created from this same spec.
	inherited bool

	// originalTemplate is template as the VM was created with it, if the two name the same.
	originalTemplate string
	// owner and predecessor tell which VM of the same name is in the way.
	owner       string
	predecessor ref

	// These are seen and never compared. vm is nil while there is only a clone task.
	vm    *mo.VirtualMachine
	notes notes
	own   []ownDisk
	// inDefaultDatacenter says that the VM is where a spec that names no datacenter would put it.
	inDefaultDatacenter bool
	// memberships names the DRS rules and groups that others have put the VM into.
	memberships []string
	// readErr is why its tags or its DRS rule are not known.
	readErr error
}

// machines are the VMs of one vCenter.
type machines struct {
	*client.Session
	tasks tasks
	tags  tagCache
	rules ruleCache
	// refs holds the reference of each of the owner's VMs by its id, until vCenter has said that it is gone.
	refs sync.Map
}

// Driver is the kind, working through one session.
func Driver(s *client.Session) *engine.Driver {
	ms := &machines{Session: s, tasks: tasks{started: map[string]started{}}, tags: tagCache{byID: map[string][]string{}}}
	kind := engine.Kind[Spec, struct{}, machine]{
		Traits: engine.Traits{Name: Kind, HoldsData: true, SlowDelete: true, RunsWorkload: true},
		Fields: fields(), Desired: desire, LateInitialize: lateInitialize, DeleteImpacts: deleteImpacts, Elsewhere: elsewhere,
		Identify: func(m machine) []string { return []string{m.Name} },
		List:     ms.list, Get: ms.get, Create: ms.create, Update: ms.update, Delete: ms.delete,
		Preflight: engine.Preflight[machine]{Replace: ms.checkCreate, Preview: ms.preflight},
	}
	if s != nil {
		kind.Notify = s.Notify
	}
	return kind.Driver()
}

type field = engine.Field[machine]

func fields() []field {
	const (
		restarts = "a running VM is restarted"
		hotAdd   = restarts + ", unless this grows and its template allows hot-add"
		grows    = "only to grow a disk: a smaller size is refused"
	)
	// cold is for what vSphere changes only while the VM is off, and in the exceptional cases.
	cold := func(f field, note string, exceptions ...func(have, want *machine) bool) field {
		staysUp := func(have, want *machine) bool {
			return have.isOff() || slices.ContainsFunc(exceptions, func(applies func(have, want *machine) bool) bool { return applies(have, want) })
		}
		return f.WithDocNote(note).Unless(staysUp, engine.InPlace).WithImpacts(func(have engine.Resource[machine], want machine, _ engine.Inventory) []engine.Impact {
			if staysUp(&have.State, &want) {
				return nil
			}
			return restartImpacts(have, want)
		})
	}
	return []field{
		engine.Scalar("name", engine.InPlace, func(m *machine) *string { return &m.Name }),
		engine.WriteOnly("naming", func(m *machine) string { return m.derivedName }).Covering("os").WithDocNote("if it gives another name"),
		engine.WriteOnly("template", func(m *machine) string { return cmp.Or(m.originalTemplate, m.template) }).
			WithText(func(m *machine) string { return m.template }).WithDocNote("if it names another template"),
		engine.WriteOnly("cloneMode", func(m *machine) string { return string(m.cloneMode) }).WithText(func(m *machine) string { return string(m.cloneMode) }),
		engine.WriteOnly("snapshot", func(m *machine) string { return m.snapshot }),
		engine.WriteOnly("userData", func(m *machine) string { return encodeMap(m.userData) }),

		engine.Scalar("datacenter", engine.Replacement, func(m *machine) *string { return &m.Datacenter }).Computed(),
		engine.Scalar("folder", engine.InPlace, func(m *machine) *string { return &m.Folder }).Computed(),
		engine.Scalar("resourcePool", engine.InPlace, func(m *machine) *string { return &m.Pool }).Computed(),
		engine.Scalar("datastore", engine.InPlace, func(m *machine) *string { return &m.Datastore }).Computed(),
		engine.Scalar("storagePolicyName", engine.InPlace, func(m *machine) *string { return &m.StoragePolicy }).Computed(),
		engine.Scalar("antiAffinityGroup", engine.InPlace, func(m *machine) *group { return &m.Group }),
		engine.Scalar("hostAffinity", engine.InPlace, func(m *machine) *group { return &m.VMGroup }),

		cold(engine.Scalar("numCPUs", engine.Disruptive, func(m *machine) *int32 { return &m.CPUs }).Computed(), hotAdd, addsCPUsHot),
		cold(engine.Scalar("numCoresPerSocket", engine.Disruptive, func(m *machine) *amount { return &m.Cores }).Computed(), restarts),
		cold(engine.Scalar("memoryMiB", engine.Disruptive, func(m *machine) *int64 { return &m.MemoryMiB }).Computed(), hotAdd, addsMemoryHot),
		engine.Scalar("resources.requests.cpu", engine.InPlace, func(m *machine) *amount { return &m.CPU.request }).Computed(),
		engine.Scalar("resources.requests.memory", engine.InPlace, func(m *machine) *amount { return &m.Memory.request }).Computed(),
		engine.Scalar("resources.limits.cpu", engine.InPlace, func(m *machine) *amount { return &m.CPU.limit }).Computed(),
		engine.Scalar("resources.limits.memory", engine.InPlace, func(m *machine) *amount { return &m.Memory.limit }).Computed(),
		engine.Scalar("resources.shares.cpu", engine.InPlace, func(m *machine) *int32 { return &m.CPU.shares }).Computed(),
		engine.Scalar("resources.shares.memory", engine.InPlace, func(m *machine) *int32 { return &m.Memory.shares }).Computed(),

		engine.Scalar("diskGiB", engine.InPlace, func(m *machine) *int32 { return &m.DiskGiB }).Computed().WithDocNote(grows),
		engine.Sequence("additionalDisksGiB", engine.InPlace, func(m *machine) *[]int32 { return &m.MoreDisksGiB }).Computed().WithDocNote(grows),
		engine.WithEntryImpacts(engine.Shared("dataDisks", "disks", engine.Keep, func(m *machine) *[]disk { return &m.Disks }, disk.entry), diskImpacts).
			WithDocNote("only to add or grow a disk: a smaller size or another provisioningMode is refused; dropping or renaming one is disruptive, as it is detached, and its file stays"),
		engine.Immutable[machine]("dataDisks.provisioningMode").WithNote("declare a disk of another name"),

		cold(engine.Sequence("network.devices.networkName", engine.Disruptive, func(m *machine) *[]nic { return &m.NICs }).Covering("network.devices.macAddr"),
			restarts+" to lose a NIC, or to change its network or MAC address; adding or reconnecting one is done in place", keepsNICs).WithImpacts(nicImpacts),
		engine.Scalar("network", engine.Replacement, func(m *machine) *metadata { return &m.Guest }).
			Unless(keepsSettings, engine.InPlace).Preserving(keepsSettings).
			Unless(func(have, want *machine) bool { return keepsSettings(have, want) && losesNICs(have, want) }, engine.Disruptive).
			WithImpacts(func(have engine.Resource[machine], want machine, _ engine.Inventory) []engine.Impact {
				if !losesNICs(&have.State, &want) {
					return nil
				}
				return restartImpacts(have, want)
			}).
			WithDocNote("a guest takes a new static address or other settings for a NIC only at its first boot; for other changes its metadata is just rewritten"),

		engine.Shared("tagIDs", "tags", engine.Keep, func(m *machine) *[]string { return &m.Tags }, engine.TextEntry),
		engine.Scalar("foreign.tags", engine.InPlace, func(m *machine) *bool { return &m.WatchTags }).Computed().WithNote("Remove has the VM's tags read from then on"),
		engine.Shared("customVMXKeys", "customVMXKeys", engine.Keep, func(m *machine) *[]option { return &m.Keys }, option.entry),
		cold(engine.Sequence("pciDevices", engine.Disruptive, func(m *machine) *[]pci { return &m.PCI }), restarts).WithImpacts(pciImpacts),
		cold(engine.Scalar("hardwareVersion", engine.Disruptive, func(m *machine) *string { return &m.Version }).Computed(), restarts+"; it can only go up", downgrades),
		cold(engine.Switch("nestedHV", engine.Disruptive, func(m *machine) **bool { return &m.NestedHV }), restarts),
		engine.Scalar("ftEncryptionMode", engine.InPlace, func(m *machine) *string { return &m.FTEncryption }).Computed(),
		engine.Scalar("migrateEncryption", engine.InPlace, func(m *machine) *string { return &m.MoveEncryption }).Computed(),
		cold(engine.Scalar("cryptoKeyID", engine.Disruptive, func(m *machine) *string { return &m.CryptoKey }).Computed(), restarts),
		cold(engine.Scalar("cryptoProfile", engine.Disruptive, func(m *machine) *string { return &m.CryptoProfile }).Computed(), restarts),

		engine.Scalar("powerOffMode", engine.InPlace, func(m *machine) *stop { return &m.Stop }).Covering("guestSoftPowerOffTimeoutSeconds"),
		engine.Scalar("power", engine.InPlace, func(m *machine) *power { return &m.Power }).FollowUp(),
	}
}

func addsCPUsHot(have, want *machine) bool {
	return have.isOn() && want.CPUs > have.CPUs && isTrue(have.vm.Config.CpuHotAddEnabled)
}

func addsMemoryHot(have, want *machine) bool {
	config := have.vm.Config
	withinLimit := config.HotPlugMemoryLimit == 0 || want.MemoryMiB <= config.HotPlugMemoryLimit
	inSteps := config.HotPlugMemoryIncrementSize == 0 || (want.MemoryMiB-have.MemoryMiB)%config.HotPlugMemoryIncrementSize == 0
	return have.isOn() && want.MemoryMiB > have.MemoryMiB && isTrue(config.MemoryHotAddEnabled) && withinLimit && inSteps
}

// downgrades is refused, and so is not worth a restart.
func downgrades(have, want *machine) bool {
	from, _ := types.ParseHardwareVersion(have.Version)
	to, _ := types.ParseHardwareVersion(want.Version)
	return to < from
}

func isTrue(b *bool) bool { return b != nil && *b }

func refusal(format string, args ...any) error {
	return &engine.Error{Class: engine.Refused, Message: fmt.Sprintf(format, args...)}
}
