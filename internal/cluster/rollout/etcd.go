package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/sleep"
)

// etcdMember is as etcd's JSON gateway has it.
type etcdMember struct {
	ID       string   `json:"ID"`
	PeerURLs []string `json:"peerURLs"`
	Learner  bool     `json:"isLearner"`
}

func (e etcdMember) is(m Member) bool {
	return slices.Contains(e.PeerURLs, "https://"+net.JoinHostPort(m.Address, "2380"))
}

type etcdReply struct {
	Members []etcdMember `json:"members"`
	// Leader and Version are in the reply about a member's status.
	Leader  string `json:"leader"`
	Version string `json:"version"`
}

// etcdWithout checks that the servers that stay are all healthy voters. It returns etcd's members, and a Node through which to reach etcd.
func (c *Cluster) etcdWithout(ctx context.Context, staying []Member) (members []etcdMember, through string, err error) {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return nil, "", err
	}
	for _, m := range staying {
		node := nodes[m.ServerID]
		if node == nil {
			return nil, "", fmt.Errorf("%s has no Node, so its etcd cannot be asked", m.Name)
		}
		var list etcdReply
		_, err = c.askEtcd(ctx, node.Name, http.MethodGet, "/health", "")
		if err == nil {
			list, err = c.askEtcd(ctx, node.Name, http.MethodPost, "/v3/cluster/member/list", "{}")
		}
		if err != nil {
			return nil, "", fmt.Errorf("the etcd of %s is not healthy: %w", m.Name, err)
		}
		for _, other := range staying {
			if !slices.ContainsFunc(list.Members, func(e etcdMember) bool { return e.is(other) && !e.Learner }) {
				return nil, "", fmt.Errorf("the etcd of %s does not have %s among its voters", m.Name, other.Name)
			}
		}
		members, through = list.Members, node.Name
	}
	return members, through, nil
}

// CheckEtcd returns nil if etcd would have a quorum with only these servers.
func (c *Cluster) CheckEtcd(ctx context.Context, staying []Member) error {
	members, _, err := c.etcdWithout(ctx, staying)
	if err != nil {
		return err
	}
	return checkQuorum(members, len(staying))
}

func checkQuorum(members []etcdMember, staying int) error {
	voters := len(slices.DeleteFunc(slices.Clone(members), func(e etcdMember) bool { return e.Learner }))
	if 2*staying <= voters {
		return fmt.Errorf("etcd has %d voters, and the %d that would be left are no quorum; remove those that have no server, or add servers", voters, staying)
	}
	return nil
}

// etcdChangeTimeout is ample for etcd, which refuses to change its members for some seconds after one has connected or a leader has gone.
const etcdChangeTimeout = 30 * time.Second

// retryFor tries once a second, and returns the last error.
func retryFor(ctx context.Context, timeout time.Duration, try func() error) error {
	deadline := time.Now().Add(timeout)
	for {
		if err := try(); err == nil || time.Now().After(deadline) || sleep.For(ctx, time.Second) != nil {
			return err
		}
	}
}

// LeaveEtcd removes the servers that are deleted for good from etcd, one at a time, so that its quorum shrinks with it.
func (c *Cluster) LeaveEtcd(ctx context.Context, leaving, staying []Member) error {
	for _, m := range filter(leaving, func(m Member) bool { return m.Role == api.RoleControlPlane }) {
		if err := retryFor(ctx, etcdChangeTimeout, func() error { return c.removeFromEtcd(ctx, m, staying) }); err != nil {
			return fmt.Errorf("taking %s out of etcd: %w", m.Name, err)
		}
	}
	return nil
}

func (c *Cluster) removeFromEtcd(ctx context.Context, m Member, staying []Member) error {
	members, through, err := c.etcdWithout(ctx, staying)
	if i := slices.IndexFunc(members, func(e etcdMember) bool { return e.is(m) }); i >= 0 {
		_, err = c.askEtcd(ctx, through, http.MethodPost, "/v3/cluster/member/remove", fmt.Sprintf(`{"ID": %q}`, members[i].ID))
	}
	return err
}

const etcdStatus = "/v3/maintenance/status"

// HandOverEtcd has another member lead etcd, if this one does. The loss of a leader holds up writes until an election.
func (c *Cluster) HandOverEtcd(ctx context.Context, leaving Member, staying []Member) error {
	members, through, err := c.etcdWithout(ctx, staying)
	if err != nil {
		return err
	}
	status, err := c.askEtcd(ctx, through, http.MethodPost, etcdStatus, "{}")
	if err != nil || !slices.ContainsFunc(members, func(e etcdMember) bool { return e.ID == status.Leader && e.is(leaving) }) {
		return err
	}
	nodes, err := c.Nodes(ctx)
	if err != nil || nodes[leaving.ServerID] == nil {
		return err
	}
	successor := members[slices.IndexFunc(members, func(e etcdMember) bool { return e.is(staying[0]) })]
	_, err = c.askEtcd(ctx, nodes[leaving.ServerID].Name, http.MethodPost, "/v3/maintenance/transfer-leadership", fmt.Sprintf(`{"targetID": %q}`, successor.ID))
	return err
}

// readyNodes returns the names of the members' Nodes that are ready.
func (c *Cluster) readyNodes(ctx context.Context, members []Member) (names []string, _ error) {
	nodes, err := c.Nodes(ctx)
	for _, m := range members {
		if node := nodes[m.ServerID]; m.Running && node != nil && kubeletIsReporting(node) {
			names = append(names, node.Name)
		}
	}
	if err == nil && len(names) == 0 {
		err = errors.New("no control-plane server has a Node whose kubelet is running")
	}
	return names, err
}

func kubeletIsReporting(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionUnknown
	})
}

// EtcdVersion returns the oldest release among the members of etcd that answer.
func (c *Cluster) EtcdVersion(ctx context.Context, controlPlane []Member) (oldest *version.Version, _ error) {
	nodes, err := c.readyNodes(ctx, controlPlane)
	for _, node := range nodes {
		status, failure := c.askEtcd(ctx, node, http.MethodPost, etcdStatus, "{}")
		release, unreadable := version.ParseGeneric(status.Version)
		err = cmp.Or(failure, unreadable)
		if err == nil && (oldest == nil || release.LessThan(oldest)) {
			oldest = release
		}
	}
	if oldest == nil {
		return nil, fmt.Errorf("asking etcd for its version: %w", err)
	}
	return oldest, nil
}

// snapshotTimeout allows for the largest database that etcd takes, on a slow link.
const snapshotTimeout = time.Hour

// Snapshot writes a snapshot of etcd, from the first member that is healthy. None is while a leader is being elected, so it waits for that.
func (c *Cluster) Snapshot(ctx context.Context, controlPlane []Member, to io.Writer) error {
	nodes, err := c.readyNodes(ctx, controlPlane)
	if err != nil {
		return err
	}
	var source string
	err = retryFor(ctx, etcdChangeTimeout, func() (err error) {
		for _, source = range nodes {
			if _, err = c.askEtcd(ctx, source, http.MethodGet, "/health", ""); err == nil {
				break
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.snapshotFrom(ctx, source, to)
}

func (c *Cluster) snapshotFrom(ctx context.Context, node string, to io.Writer) error {
	body, err := c.callEtcd(ctx, node, http.MethodPost, "/v3/maintenance/snapshot", "{}", snapshotTimeout)
	if err != nil {
		return err
	}
	defer body.Close()
	// A stream that ends in an error lacks its checksum, which the caller verifies.
	for decoder := json.NewDecoder(body); decoder.More(); {
		var message struct {
			Result struct {
				Blob []byte `json:"blob"`
			} `json:"result"`
		}
		if err := decoder.Decode(&message); err != nil {
			return err
		}
		if _, err := to.Write(message.Result.Blob); err != nil {
			return err
		}
	}
	return nil
}
