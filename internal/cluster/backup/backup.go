// Package backup stores snapshots of a cluster's etcd, apart from etcd's own volumes.
//
// A snapshot is verified, compressed with gzip, encrypted with age and put into a [Repository]: hidden images in
// Glance, which every OpenStack cloud has, or objects in Swift or S3. The control plane's agent takes the scheduled
// backups and thins them out. The command line takes the others, and lists them without the cluster's help.
package backup

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"filippo.io/age"

	"plumb.dev/plumb/internal/cluster/store"
)

// format is the version of a backup's description and content.
const format = 1

// Reason says why a backup was taken.
type Reason string

// The reasons.
const (
	Scheduled     Reason = "scheduled"
	Manual        Reason = "manual"
	BeforeChange  Reason = "before-change"
	BeforeRestore Reason = "before-restore"
	// Copied is for a backup from another cluster or another place, which is copied in order to be restored.
	Copied Reason = "copied"
)

// Backup describes one backup. It is stored unencrypted, beside the content. Fields are only ever added.
type Backup struct {
	Format int       `json:"format"`
	Name   string    `json:"name"`
	Time   time.Time `json:"time"`
	Reason Reason    `json:"reason"`
	// Size is that of the stored content, in bytes.
	Size int64 `json:"size"`
	// Revision is etcd's.
	Revision int64 `json:"revision"`
	// KeyGeneration says which of the cluster's keys it is encrypted with, counting from 1.
	KeyGeneration int `json:"keyGeneration"`
	// KubernetesVersion and ServiceRange decide which clusters can take it.
	KubernetesVersion string `json:"kubernetesVersion"`
	ServiceRange      string `json:"serviceRange"`
	// CertificatesExpire is the earliest expiry on the control plane at the time, if the agent took the backup.
	// It lets a plan report on the certificates without the cluster's API.
	CertificatesExpire time.Time `json:"certificatesExpire,omitzero"`

	// id is the repository's own handle.
	id string
	// incomplete is for an upload that is under way or has failed. Only its time is known.
	incomplete bool
}

// IsRegular reports whether a backup is more than a by-product of a restore, which has unwanted or older data.
func (b Backup) IsRegular() bool { return b.Reason != BeforeRestore && b.Reason != Copied }

// Archive is the backups of one cluster in one repository.
type Archive struct {
	Repository Repository
	// Keys has the key of each generation, oldest first.
	Keys []store.SymmetricKey
	// TempDir holds a snapshot while it is worked on. Empty, it is the system's.
	TempDir string
}

// List returns the complete backups, newest first.
func (a Archive) List(ctx context.Context) ([]Backup, error) {
	all, err := a.Repository.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the backups in %s: %w", a.Repository, err)
	}
	all = slices.DeleteFunc(all, func(b Backup) bool { return b.incomplete })
	sortNewestFirst(all)
	return all, nil
}

func sortNewestFirst(backups []Backup) {
	slices.SortFunc(backups, func(a, b Backup) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Revision, a.Revision))
	})
}

const nameTime = "20060102-150405"

// unusedSecond returns the present time, or a little later if a backup has that time already, so that names are unique.
func (a Archive) unusedSecond(ctx context.Context) time.Time {
	existing, _ := a.Repository.list(ctx) // A backup is worth trying even if this fails.
	second := time.Now().UTC().Truncate(time.Second)
	for slices.ContainsFunc(existing, func(b Backup) bool { return b.Time.Equal(second) }) {
		second = second.Add(time.Second)
	}
	return second
}

// Take stores the snapshot that write produces, unless it is damaged. b describes the cluster and gives the reason,
// and the result is b completed.
func (a Archive) Take(ctx context.Context, b Backup, write func(io.Writer) error) (Backup, error) {
	b.Format, b.Time = format, a.unusedSecond(ctx)
	b.Name = b.Time.Format(nameTime) + "-" + string(b.Reason)
	snapshot, err := a.newSnapshot(write)
	if err != nil {
		return b, fmt.Errorf("taking a snapshot of etcd: %w", err)
	}
	defer snapshot.Close()
	b.Revision = snapshot.Revision

	encrypted, err := newTempFile(a.TempDir)
	if err != nil {
		return b, err
	}
	defer encrypted.Close()
	if err := a.encrypt(encrypted, b, snapshot); err != nil {
		return b, err
	}
	b.Size, err = encrypted.Seek(0, io.SeekCurrent)
	if err != nil {
		return b, err
	}
	if err := a.Repository.put(ctx, b, io.NewSectionReader(encrypted, 0, b.Size)); err != nil {
		return b, fmt.Errorf("storing the backup in %s: %w", a.Repository, err)
	}
	return b, nil
}

// Fetch downloads, decrypts and verifies a backup. The caller closes the result.
func (a Archive) Fetch(ctx context.Context, b Backup) (*Snapshot, error) {
	if b.Format > format {
		return nil, fmt.Errorf("the backup %s has format %d, and this Plumb reads only up to %d; upgrade Plumb", b.Name, b.Format, format)
	}
	snapshot, err := a.newSnapshot(func(to io.Writer) error {
		encrypted, download := io.Pipe()
		defer encrypted.Close()
		go func() { download.CloseWithError(a.Repository.get(ctx, b, download)) }()
		return a.decrypt(to, b, encrypted)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the backup %s from %s: %w", b.Name, a.Repository, err)
	}
	return snapshot, nil
}

// workFactor is that of age's passphrases. It can be low, since the passphrase is a random key.
const workFactor = 10

func (a Archive) passphrase(b Backup) (string, error) {
	if b.KeyGeneration < 1 || b.KeyGeneration > len(a.Keys) {
		return "", fmt.Errorf("it is encrypted with generation %d of the cluster's keys, which the state store does not have", b.KeyGeneration)
	}
	return string(a.Keys[b.KeyGeneration-1]), nil
}

func (a Archive) encrypt(to io.Writer, b Backup, snapshot *Snapshot) error {
	passphrase, err := a.passphrase(b)
	if err != nil {
		return err
	}
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return err
	}
	recipient.SetWorkFactor(workFactor)
	encrypting, err := age.Encrypt(to, recipient)
	if err != nil {
		return err
	}
	compressing, _ := gzip.NewWriterLevel(encrypting, gzip.BestSpeed) // Only an unknown level is refused.
	_, err = io.Copy(compressing, snapshot.Content())
	return errors.Join(err, compressing.Close(), encrypting.Close())
}

func (a Archive) decrypt(to io.Writer, b Backup, encrypted io.Reader) error {
	passphrase, err := a.passphrase(b)
	if err != nil {
		return err
	}
	identity, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return err
	}
	identity.SetMaxWorkFactor(workFactor)
	compressed, err := age.Decrypt(encrypted, identity)
	if err != nil {
		return err
	}
	content, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, content)
	return err
}

// newTempFile returns a file that has no name, so that no copy of the cluster's data outlasts a process that is killed.
func newTempFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "plumb-backup-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// KeysIn returns the keys that an [Archive] takes.
func KeysIn(generations []store.DataKeys) (keys []store.SymmetricKey) {
	for _, generation := range generations {
		keys = append(keys, generation.Backups)
	}
	return keys
}
