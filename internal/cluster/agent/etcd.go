package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/sleep"
)

// etcdTimeout bounds each request, since the client would otherwise wait for a member that is down.
const etcdTimeout = 3 * time.Second

// ErrNoEtcd is for a server that has an empty volume, and finds no etcd cluster to join.
var ErrNoEtcd = errors.New("no other member of etcd answers, and this empty volume must not start a cluster of its own")

// EtcdMember is a control-plane server's membership of etcd.
type EtcdMember struct {
	Config   bootstrap.AgentConfig
	NodeName string
	CA       store.Authority
	DataDir  string
	// TempDir holds a snapshot while it is backed up or restored.
	TempDir       string
	RetryInterval time.Duration
	Log           *log.Logger
}

func (e EtcdMember) peerURL() string { return "https://" + net.JoinHostPort(e.Config.Address, "2380") }

func (e EtcdMember) isSelf(m *etcdserverpb.Member) bool {
	return slices.Contains(m.PeerURLs, e.peerURL())
}

// isPredecessor is also true of a member that an earlier try of this server added.
func (e EtcdMember) isPredecessor(m *etcdserverpb.Member) bool {
	sameMember := strings.HasPrefix(m.Name, e.Config.Member+"-") && len(m.Name) == len(e.NodeName)
	return sameMember || e.isSelf(m)
}

// etcdPeer is a connection to one member, with the members that it listed.
type etcdPeer struct {
	*clientv3.Client
	address string
	members []*etcdserverpb.Member
}

// dial fails unless the member at address answers. A learner does not. The caller closes the result.
func (e EtcdMember) dial(ctx context.Context, address string) (*etcdPeer, error) {
	secure, err := e.CA.ClientTLS("plumb-agent", time.Hour)
	if err != nil {
		return nil, err
	}
	endpoint := net.JoinHostPort(address, "2379")
	// etcd's client would wait out its timeout even if the connection is refused.
	probe, err := (&net.Dialer{Timeout: etcdTimeout}).DialContext(ctx, "tcp", endpoint)
	if err != nil {
		return nil, err
	}
	probe.Close()
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{"https://" + endpoint}, TLS: secure, Logger: zap.NewNop()})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	// A member that has no quorum still shows that the cluster exists.
	list, err := client.MemberList(ctx, clientv3.WithSerializable())
	if err != nil {
		client.Close()
		return nil, err
	}
	return &etcdPeer{client, address, list.Members}, nil
}

// findPeer returns the first of the other members that answers, or nil.
func (e EtcdMember) findPeer(ctx context.Context) *etcdPeer {
	for _, address := range e.Config.ControlPlane {
		if address == e.Config.Address {
			continue
		}
		if peer, err := e.dial(ctx, address); err == nil {
			return peer
		}
	}
	return nil
}

// AwaitPrepared repeats Prepare until it succeeds. etcd takes only one learner at a time, so new servers have to queue.
func (e EtcdMember) AwaitPrepared(ctx context.Context) (flags []string, err error) {
	err = retry(ctx, e.Log, e.RetryInterval, "waiting for etcd", func(ctx context.Context) error {
		flags, err = e.Prepare(ctx)
		return err
	})
	return flags, err
}

// Prepare decides whether the server comes back to etcd, joins it or starts a new cluster, and prepares that.
// It returns the flags that etcd needs beyond those of a cluster of one.
func (e EtcdMember) Prepare(ctx context.Context) ([]string, error) {
	const existing = "--initial-cluster-state=existing"
	peer := e.findPeer(ctx)
	if peer != nil {
		defer peer.Close()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := e.prepareForRestore(ctx, peer != nil); err != nil {
		return nil, err
	}
	// A join that failed leaves the folder, but no log.
	logs, err := filepath.Glob(filepath.Join(e.DataDir, "member", "wal", "*.wal"))
	if err != nil {
		return nil, err
	}
	forgotten := false
	if peer != nil {
		// A member gets its name when it first starts.
		forgotten = !slices.ContainsFunc(peer.members, func(m *etcdserverpb.Member) bool { return e.isSelf(m) && m.Name != "" })
	}

	switch {
	case len(logs) > 0 && !forgotten:
		e.Log.Print("coming back to etcd with the data on this volume")
		return []string{existing}, nil
	case peer != nil:
		cluster, err := e.join(ctx, peer)
		return []string{"--initial-cluster=" + cluster, existing}, err
	case e.Config.MayBootstrap:
		e.Log.Print("starting a new etcd cluster")
		return nil, nil
	default:
		return nil, ErrNoEtcd
	}
}

// join adds the server to etcd in place of its predecessor, and returns the value of --initial-cluster.
func (e EtcdMember) join(ctx context.Context, peer *etcdPeer) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*etcdTimeout)
	defer cancel()
	for _, m := range peer.members {
		if !e.isPredecessor(m) {
			continue
		}
		if _, err := peer.MemberRemove(ctx, m.ID); err != nil {
			return "", fmt.Errorf("removing this server's predecessor: %w", err)
		}
	}
	// A learner has no vote, so the others keep their quorum even if this server gets no further.
	added, err := peer.MemberAddAsLearner(ctx, []string{e.peerURL()})
	if err != nil {
		return "", fmt.Errorf("adding this server as a learner: %w", err)
	}
	e.Log.Print("joining etcd through ", peer.address)
	if err := e.setDataAside(); err != nil {
		return "", err
	}

	var cluster []string
	for _, m := range added.Members {
		name := m.Name
		if m.ID == added.Member.ID {
			name = e.NodeName
		} else if name == "" {
			name = strconv.FormatUint(m.ID, 16)
		}
		cluster = append(cluster, name+"="+m.PeerURLs[0])
	}
	return strings.Join(cluster, ","), nil
}

// setDataAside keeps what the volume holds in a folder beside the one that etcd uses.
func (e EtcdMember) setDataAside() error {
	aside := e.DataDir + "-" + time.Now().UTC().Format("20060102-150405.000")
	err := os.Rename(filepath.Join(e.DataDir, "member"), aside)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("setting the old data aside: %w", err)
	}
	e.Log.Print("etcd's earlier data is kept in ", aside)
	return nil
}

// AwaitVote returns once the server's etcd, which someone else starts, is a voter.
func (e EtcdMember) AwaitVote(ctx context.Context) error {
	for {
		if slices.ContainsFunc(e.Config.ControlPlane, func(address string) bool { return e.promote(ctx, address) }) {
			return nil
		}
		if err := sleep.For(ctx, e.RetryInterval); err != nil {
			return err
		}
	}
}

// promote asks the member at address to give this server a vote, and reports whether it has one.
// etcd refuses until the learner has caught up.
func (e EtcdMember) promote(ctx context.Context, address string) bool {
	peer, err := e.dial(ctx, address)
	if err != nil {
		return false
	}
	defer peer.Close()
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	switch i := slices.IndexFunc(peer.members, e.isSelf); {
	case i >= 0 && peer.members[i].IsLearner:
		_, err = peer.MemberPromote(ctx, peer.members[i].ID)
		return err == nil
	case i >= 0:
		return true
	case len(e.Config.ControlPlane) == 1 && len(peer.members) == 1:
		// The only member has come back with another address.
		_, err = peer.MemberUpdate(ctx, peer.members[0].ID, []string{e.peerURL()})
		return err == nil
	default:
		return false
	}
}
