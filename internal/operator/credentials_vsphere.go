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

// tenantsVCenter takes nothing from the operator's own configuration.
func tenantsVCenter(target object.VCenter, data map[string][]byte) (account, error) {
	for _, key := range []string{"username", "password"} {
		if len(data[key]) == 0 {
			return nil, fmt.Errorf("the Secret %q has no key %s; put the credentials under username and password", target.Secret, key)
		}
	}
	vcenter, err := cloudconfig.VCenterAt(target.Server)
	if err != nil {
		return nil, fmt.Errorf("spec.server %w", err)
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

// ownVCenter lets an object choose among the operator's vCenters. Whoever wrote the object may not be trusted with
// their credentials, so it can neither add a server nor change which certificate is believed.
func (o *operator) ownVCenter(ctx context.Context, target object.VCenter) *credentials {
	own := o.loadVCenters()
	entry, err := cloudconfig.PickVCenter(own.entries, target.Server)
	switch {
	case own.err != nil:
		return &credentials{reason: api.ReasonTransientError, err: own.err}
	case len(own.entries) == 0:
		err = errNoVCenter
	case err != nil, target.Thumbprint == "", strings.EqualFold(target.Thumbprint, entry.Thumbprint):
	case entry.Insecure:
		entry.Thumbprint, entry.Insecure = strings.ToUpper(target.Thumbprint), false
	default:
		err = fmt.Errorf("spec.thumbprint is not the one in the operator's configuration for %s; remove it, or set spec.identityRef", entry.Server)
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
