package backup

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cluster/store"
)

// Repository is where one cluster's backups are kept.
type Repository interface {
	fmt.Stringer
	// list includes the backups that are not complete.
	list(context.Context) ([]Backup, error)
	// put succeeds only if the repository is seen to have exactly this content.
	put(context.Context, Backup, *io.SectionReader) error
	get(context.Context, Backup, io.Writer) error
	delete(context.Context, Backup) error
}

// Location says where a cluster's backups are.
type Location struct {
	Cluster string `json:"cluster"`
	Owner   string `json:"owner"`
	// Store is a place in Swift or S3, or empty for Glance.
	Store string `json:"store,omitempty"`
}

// URL returns the folder of this cluster's backups within the store, which others may share.
func (l Location) URL() string { return strings.TrimRight(l.Store, "/") + "/plumb-backups/" + l.Owner }

// SwiftRules returns the access rules with which a credential can use this folder in Swift, and no other. It returns
// none for another kind of place.
func (l Location) SwiftRules() (rules []keystone.AccessRule) {
	remote, err := store.ParseRemote(l.URL())
	if err != nil || remote.Scheme != "swift" {
		return nil
	}
	container := "/**/" + remote.Bucket
	objects := container + "/" + remote.Prefix + "**"
	for _, call := range [][2]string{
		{http.MethodHead, container}, {http.MethodGet, container}, {http.MethodGet, objects}, {http.MethodPut, objects}, {http.MethodDelete, objects},
	} {
		rules = append(rules, keystone.AccessRule{Service: "object-store", Method: call[0], Path: call[1]})
	}
	return rules
}

// Open returns the repository. getenv has the settings for S3.
func (l Location) Open(ctx context.Context, session *client.Session, getenv func(string) string) (Repository, error) {
	if l.Store == "" {
		return newImages(session, l), nil
	}
	b, err := store.OpenRemote(ctx, l.URL(), store.Options{Getenv: getenv, OpenStack: func(context.Context) (*client.Session, error) { return session, nil }})
	if err != nil {
		return nil, fmt.Errorf("opening the backupStore: %w", err)
	}
	return objects{b, l.URL()}, nil
}
