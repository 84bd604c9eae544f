// Package store keeps clusters' manifests and keys in a folder, in Swift or in S3. It holds no ids of the cloud's resources.
//
// Swift cannot replace an object on condition that it is unchanged, so nothing is ever replaced: a cluster
// is a series of revisions, and of two writers only one can create the next. docs/state-store.md has the layout.
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// The errors that callers tell apart, with errors.Is. Each comes wrapped in the names of the cluster and the store.
var (
	ErrNotFound = errors.New("there is no such cluster")
	ErrExists   = errors.New("it exists already")
	ErrConflict = errors.New("someone else has changed or removed it since it was read")
	ErrKOps     = errors.New("kOps stored it, and Plumb does not write to kOps's state")
	// ErrRemoving follows a Remove that was cut short. Such a cluster can only be loaded and removed.
	ErrRemoving = errors.New("its deletion was begun and not finished; delete it again")
)

// readers is how many objects are read at once.
const readers = 8

// Store is a place that holds clusters. It is safe for concurrent use.
type Store struct {
	location string
	bucket   bucket.Bucket
}

// Document is one YAML manifest, byte for byte as the user wrote it.
type Document struct{ Kind, Name, Text string }

// Cluster is what is stored under one name.
type Cluster struct {
	Name string
	// Owner marks the cluster's resources in the cloud.
	Owner string
	// ProjectDigest and EtcdSeed are opaque digests that the caller sets. Their keys in the stored format are home and founder.
	ProjectDigest, EtcdSeed string
	// AddonsDigest is that of the add-ons that the cluster is known to have been given, or empty if that is not known.
	AddonsDigest string
	Status
	Documents []Document
	// ByKOps says that kOps stored the cluster. Documents are then its config and its instance groups, and Owner is empty.
	ByKOps bool

	read position
}

// Status is what operations know of a cluster that its resources do not show. Format 1 has none of it, and the zero
// value describes such a cluster.
type Status struct {
	// KubernetesVersion is the oldest release that a control-plane server was last seen to have.
	KubernetesVersion string `yaml:"kubernetesVersion,omitempty"`
	// UpgradingTo is the release of an upgrade that has begun and not ended.
	UpgradingTo string `yaml:"upgradingTo,omitempty"`
	// BackupStores are the places in Swift or S3 that control-plane servers have been given.
	BackupStores []string `yaml:"backupStores,omitempty"`
	// EtcdVolumes names the volumes of etcd that have existed. One of them that is missing has been lost.
	EtcdVolumes []string `yaml:"etcdVolumes,omitempty"`
	// Rotations counts the finished rotations of the keys. Rotation is the stage of the one that is under way, if any.
	Rotations int           `yaml:"rotations,omitempty"`
	Rotation  RotationStage `yaml:"rotation,omitempty"`
	// ReplacedCredentials maps an application credential that a server was created with to the one that is used instead.
	ReplacedCredentials map[string]string `yaml:"replacedCredentials,omitempty"`
	// Restore is the zero value unless one is under way.
	Restore Restore `yaml:"restore,omitempty"`
}

// Restore is a restore from a backup that has begun.
type Restore struct {
	// ID is random. The servers and the etcd volumes that belong to this restore carry it.
	ID string `yaml:"id"`
	// Backup names one of the cluster's own backups.
	Backup string `yaml:"backup"`
	// Source names the backup that was chosen. It differs from Backup if that is a copy.
	Source string `yaml:"source"`
	// From is the name of the cluster that took it, if that is another.
	From string `yaml:"from,omitempty"`
	// OtherKeys says that the backup was taken while other keys were trusted than the cluster's present ones.
	OtherKeys bool `yaml:"otherKeys,omitempty"`
}

// NewRestoreID returns an ID that no other restore has.
func NewRestoreID() string { return randomID() }

// Removing reports whether a Remove of the cluster was cut short.
func (c *Cluster) Removing() bool { return c.read.removing }

// NewOwner returns an owner that no other cluster has.
func NewOwner() string { return "c-" + randomID() }

func randomID() string { return strings.ToLower(rand.Text()[:12]) }

// String returns the location as it was given.
func (s *Store) String() string { return s.location }

// wrapError adds to an error, if there is one, what it is about.
func (s *Store) wrapError(name string, err *error) {
	if *err != nil {
		*err = fmt.Errorf("cluster %q in %s: %w", name, s, *err)
	}
}

// Names returns the names of Plumb's and kOps's clusters, sorted.
func (s *Store) Names(ctx context.Context) ([]string, error) {
	entries, err := s.bucket.List(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("cannot list the clusters in %s: %w", s, err)
	}
	names := make([]string, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, entry := range entries {
		name, isFolder := strings.CutSuffix(entry, "/")
		if !isFolder || checkName(name) != nil {
			continue
		}
		group.Go(func() (err error) {
			defer s.wrapError(name, &err)
			found, err := s.has(ctx, pointerKey(name))
			if err == nil && !found {
				found, err = s.has(ctx, kopsConfigKey(name))
			}
			if found {
				names[i] = name
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	return names, nil
}

func (s *Store) has(ctx context.Context, key string) (bool, error) {
	_, err := s.bucket.Get(ctx, key)
	if errors.Is(err, bucket.ErrAbsent) {
		return false, nil
	}
	return err == nil, err
}

// Document returns one of the cluster's manifests, or the zero Document.
func (c *Cluster) Document(kind, name string) Document {
	for _, d := range c.Documents {
		if d.Kind == kind && d.Name == name {
			return d
		}
	}
	return Document{}
}

// Names returns those of the cluster's manifests of a kind.
func (c *Cluster) Names(kind string) (names []string) {
	for _, d := range c.Documents {
		if d.Kind == kind {
			names = append(names, d.Name)
		}
	}
	return names
}

// Without returns a copy of the cluster that lacks one manifest.
func (c *Cluster) Without(unwanted Document) *Cluster {
	rest := *c
	rest.Documents = slices.DeleteFunc(slices.Clone(c.Documents), func(d Document) bool { return d == unwanted })
	return &rest
}
