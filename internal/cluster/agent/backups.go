package agent

import (
	"context"
	"errors"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	openstack "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/bootstrap"
)

const (
	// transferTimeout keeps an upload or a download that hangs from ending all backups.
	transferTimeout = 30 * time.Minute
	// retryBackupAfter spares etcd and a store that is failing.
	retryBackupAfter = time.Minute
)

func (e EtcdMember) openArchive(ctx context.Context, session *openstack.Session) (backup.Archive, error) {
	settings := e.Config.Backups
	repository, err := settings.Location.Open(ctx, session, func(name string) string { return settings.S3[name] })
	return backup.Archive{Repository: repository, Keys: settings.Keys, TempDir: e.TempDir}, err
}

// scheduler takes the scheduled backups, while its agent is the leader.
type scheduler struct {
	member EtcdMember
	client kubernetes.Interface
	next   time.Time
}

func (s *scheduler) reconcile(ctx context.Context) error {
	if time.Now().Before(s.next) {
		return nil
	}
	s.next = time.Now().Add(retryBackupAfter)
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	session, err := logIn(ctx, s.client)
	if err != nil {
		return err
	}
	defer session.Close()
	archive, err := s.member.openArchive(ctx, session)
	if err != nil {
		return err
	}
	// Thinning comes second, but also after a failure, which a full quota may have caused.
	// A restore that has been interrupted needs its backup again.
	config := s.member.Config
	return errors.Join(s.takeIfDue(ctx, archive), archive.Thin(ctx, config.Backups.RetentionDays, config.Restore.Backup))
}

func (s *scheduler) takeIfDue(ctx context.Context, archive backup.Archive) error {
	settings := s.member.Config.Backups
	existing, err := archive.List(ctx)
	if err != nil {
		return err
	}
	// Another agent may have been the leader until just now.
	for _, b := range existing {
		if age := time.Since(b.Time); b.Reason == backup.Scheduled && age >= 0 && age < settings.Interval {
			s.next = b.Time.Add(settings.Interval)
			return nil
		}
	}

	nodes, err := s.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: bootstrap.AgentLabel})
	if err != nil {
		return err
	}
	description := settings.Description
	description.Reason = backup.Scheduled
	description.CertificatesExpire = bootstrap.EarliestExpiry(nodes.Items)
	taken, err := archive.Take(ctx, description, func(to io.Writer) error { return s.member.snapshot(ctx, to) })
	if err == nil {
		s.next = taken.Time.Add(settings.Interval)
	}
	return err
}

func (e EtcdMember) snapshot(ctx context.Context, to io.Writer) error {
	own, err := e.dial(ctx, e.Config.Address)
	if err != nil {
		return err
	}
	defer own.Close()
	// This read goes through the leader, so a member that is cut off fails, and one that lags catches up.
	reading, cancel := context.WithTimeout(ctx, 5*etcdTimeout)
	defer cancel()
	if _, err := own.Get(reading, "/"); err != nil {
		return err
	}
	snapshot, err := own.SnapshotWithVersion(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Snapshot.Close()
	_, err = io.Copy(to, snapshot.Snapshot)
	return err
}
