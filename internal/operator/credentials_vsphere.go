package operator

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloudconfig"
	"plumb.dev/plumb/internal/object"
)

// tenantsVCenter takes nothing from the operator's own configuration. The Secret has to name the server, or the right
// to write a machine would be the right to have any password in the namespace sent anywhere.
func tenantsVCenter(target object.VCenter, data map[string][]byte) (account, error) {
	for _, key := range []string{"server", "username", "password"} {
		if len(data[key]) == 0 {
			return nil, fmt.Errorf("the Secret %q has no key %s; it needs server, username and password", target.Secret, key)
		}
	}
	vcenter, err := cloudconfig.VCenterAt(target.Server)
	if err != nil {
		return nil, fmt.Errorf("spec.server %w", err)
	}
	if meant, err := cloudconfig.VCenterAt(strings.TrimSpace(string(data["server"]))); err != nil || !strings.EqualFold(meant.Address(), vcenter.Address()) {
		return nil, fmt.Errorf("the Secret %q is not for %s; make its key server and spec.server agree", target.Secret, target.Server)
	}
	vcenter.User, vcenter.Password = string(data["username"]), string(data["password"])
	vcenter.Thumbprint, vcenter.CACert = strings.ToUpper(target.Thumbprint), data["cacert"]
	return vcenterAccount(vcenter), nil
}

// ownVCenters is the latest reading of --vsphere-config, or of GOVC_URL and its kin.
type ownVCenters struct {
	source  string
	entries []cloudconfig.VSphereEntry
	err     error
}

func (o *operator) loadVCenters() ownVCenters {
	if source := o.thisPeriod(); o.vcenters.source != source {
		entries, warnings, err := cloudconfig.LoadVCenters(o.VSphereConfig, o.Getenv)
		if o.vcenters.source == "" {
			for _, warning := range warnings {
				o.Log.Warn(warning)
			}
		}
		o.vcenters = ownVCenters{source, entries, err}
	}
	return o.vcenters
}

var errNoVCenter = errors.New("it has no credentials; set spec.identityRef, or start the operator with --vsphere-config")

// ownVCenter lets an object choose among the operator's vCenters. It cannot add one.
func (o *operator) ownVCenter(ctx context.Context, target object.VCenter) *credentials {
	own := o.loadVCenters()
	entry, err := cloudconfig.PickVCenter(own.entries, target.Server)
	switch {
	case own.err != nil:
		return &credentials{reason: api.ReasonTransientError, err: own.err}
	case len(own.entries) == 0:
		err = errNoVCenter
	case err == nil:
		entry.VCenter, err = entry.Pinned(target.Thumbprint)
	}
	if err != nil {
		return &credentials{reason: api.ReasonInvalidConfiguration, err: err}
	}
	if entry.Secret.Name != "" {
		s := o.secrets.get(ctx, types.NamespacedName(entry.Secret))
		if s.err == nil {
			entry.VCenter, err = entry.WithSecret(s.data)
		} else if !entry.HasLogin() {
			err = s.err
		}
		if err != nil {
			return &credentials{reason: api.ReasonTransientError, err: fmt.Errorf("the operator's Secret %s, which must be in a namespace that it watches: %w", entry.Secret, err)}
		}
	}
	return &credentials{account: vcenterAccount(entry.VCenter)}
}
