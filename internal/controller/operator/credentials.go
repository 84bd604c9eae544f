package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// credentialsKey is a Secret and what it is used for. Without a Secret, it stands for the operator's own credentials.
type credentialsKey struct {
	secret types.NamespacedName
	// cloud is an entry of a clouds.yaml.
	cloud string
	// vcenter counts only onVSphere.
	onVSphere bool
	vcenter   object.VCenter
}

func (k credentialsKey) secretName() string {
	if k.vcenter.Identity != "" {
		return fmt.Sprintf("the Secret %q of the identity %q", k.secret, k.vcenter.Identity)
	}
	return fmt.Sprintf("the Secret %q", k.secret.Name)
}

type credentials struct {
	// source names the content that account was read from.
	source  string
	account account
	reason  string
	err     error
	// scope is found anew by each sync.
	scope *scope
}

// credentialsOf returns whose credentials an object uses. A RouterInterface has its Router's.
func (o *operator) credentialsOf(pass *syncPass, t *tracked) (credentialsKey, blocker) {
	obj := t.current
	if target, onVSphere := object.VCenterOf(obj, object.Inputs{Templates: pass.template}); onVSphere {
		return o.vcenterCredentials(pass, t, target)
	}
	if link, ok := obj.(*api.RouterInterface); ok {
		key := engine.Key{Kind: kind.Router, Namespace: t.key.Namespace, Name: link.Spec.RouterRef}
		if pass.declaredBy[key] == nil {
			return credentialsKey{}, blocker{api.ReasonProgressing, "waiting for " + key.String() + ", whose credentials it uses"}
		}
		obj = pass.declaredBy[key].current
	}
	switch ref := object.SettingsOf(obj).Credentials; {
	case ref != nil:
		return credentialsKey{secret: types.NamespacedName{Namespace: t.key.Namespace, Name: ref.SecretName}, cloud: ref.CloudName}, blocker{}
	case o.DefaultCloud == "":
		return credentialsKey{}, blocker{api.ReasonInvalidConfiguration, "it has no credentials; set spec.cloudCredentialsRef, or start the operator with --default-cloud"}
	default:
		return credentialsKey{}, blocker{}
	}
}

// load reads credentials, unless their source is as the last sync found it.
func (o *operator) load(ctx context.Context, key credentialsKey, last *credentials) *credentials {
	switch {
	case key.secret.Name != "":
		return o.loadSecret(ctx, key, last)
	case key.onVSphere:
		return o.ownVCenter(ctx, key.vcenter)
	case last != nil && last.source == o.thisPeriod():
		return last
	default:
		return o.loadDefault()
	}
}

// thisPeriod is the source of what is read from files. They give no events, so they are read again each period.
func (o *operator) thisPeriod() string { return time.Now().Truncate(o.Timing.ResyncPeriod).String() }

func (o *operator) loadSecret(ctx context.Context, key credentialsKey, last *credentials) *credentials {
	s := o.secrets.get(ctx, key.secret)
	if last != nil && s.err == nil && last.source == s.digest {
		return last
	}
	c := &credentials{source: s.digest, reason: api.ReasonInvalidConfiguration}
	switch {
	case s.err != nil:
		c.reason, c.err = api.ReasonProgressing, fmt.Errorf("waiting for %s: %w", key.secretName(), s.err)
	case key.onVSphere:
		c.account, c.err = tenantVCenter(key, s.data)
	default:
		c.account, c.err = o.tenantProject(key, s.data)
	}
	return c
}

func (o *operator) tenantProject(key credentialsKey, data map[string][]byte) (account, error) {
	text, found := data["clouds.yaml"]
	if !found {
		return nil, fmt.Errorf("the Secret %q has no key clouds.yaml; put the credentials under that key", key.secret.Name)
	}
	// A tenant wrote this, so it is parsed in the way that opens no file.
	config, warnings, err := cloudconfig.ParseCloudsYAML(fmt.Sprintf("clouds.yaml of the Secret %q", key.secret.Name), text, key.cloud)
	for _, warning := range warnings {
		o.Log.Warn(warning, "namespace", key.secret.Namespace)
	}
	if caCert := data["cacert"]; len(caCert) > 0 {
		config.CACert = caCert
	}
	return tenantAccount{accountOf(config)}, err
}

func (o *operator) loadDefault() *credentials {
	config, warnings, err := cloudconfig.LoadOpenStack(o.DefaultCloud, o.Getenv)
	// Only the first reading, at the start, has no earlier credentials beside it.
	if o.credentials == nil {
		for _, warning := range warnings {
			o.Log.Warn(warning)
		}
	}
	return &credentials{source: o.thisPeriod(), account: accountOf(config), reason: api.ReasonTransientError, err: err}
}

// accountOf drops the entry's name, which makes no difference to a login.
func accountOf(config cloudconfig.OpenStack) account {
	config.Cloud = ""
	return projectAccount(config)
}

func (o *operator) vcenterCredentials(pass *syncPass, t *tracked, target object.VCenter) (credentialsKey, blocker) {
	key := credentialsKey{secret: types.NamespacedName{Namespace: t.key.Namespace, Name: target.Secret}, onVSphere: true, vcenter: target}
	switch name := object.TemplateOf(t.current); {
	case t.binding.Unresolved != nil:
		return key, blockerFor(t.binding.Unresolved, api.ReasonProgressing)
	case name != "" && t.declared.template == "":
		_, err := pass.view.All(&vsphere.VSphereMachineTemplate{})
		return key, blockerFor(cmp.Or(err, fmt.Errorf("waiting for the %s %q, which does not exist", object.TemplateKind, name)), api.ReasonProgressing)
	case target.Server == "" && target.Secret+target.Identity != "":
		return key, blocker{api.ReasonInvalidConfiguration, "identityRef needs server, which says where its credentials are sent"}
	case target.Identity == "":
		return key, blocker{}
	case !o.seesAllUsers() && !slices.Contains(o.Namespaces, o.IdentityNamespace):
		return key, blocker{api.ReasonInvalidConfiguration, fmt.Sprintf("the Secrets of identities are in %q; start the operator with --namespace for that too", o.IdentityNamespace)}
	}
	identity, err := pass.view.Identity(target.Identity, t.key.Namespace)
	if err != nil {
		return key, blockerFor(err, api.ReasonInvalidConfiguration)
	}
	key.secret = types.NamespacedName{Namespace: o.IdentityNamespace, Name: identity.Spec.SecretName}
	return key, blocker{}
}

func blockerFor(err error, reason string) blocker {
	if errors.Is(err, clusterapi.ErrUnread) {
		reason = api.ReasonTransientError
	}
	return blocker{reason, err.Error()}
}

// tenantVCenter takes nothing from the operator's own configuration. The Secret has to name the server, or the right
// to write a machine would be the right to have any password in the namespace sent anywhere.
func tenantVCenter(use credentialsKey, data map[string][]byte) (account, error) {
	target := use.vcenter
	for _, key := range []string{"server", "username", "password"} {
		if len(data[key]) == 0 {
			return nil, fmt.Errorf("%s has no key %s; it needs server, username and password", use.secretName(), key)
		}
	}
	vcenter, err := cloudconfig.VCenterAt(target.Server)
	if err != nil {
		return nil, fmt.Errorf("spec.server %w", err)
	}
	if named, err := cloudconfig.VCenterAt(strings.TrimSpace(string(data["server"]))); err != nil || !strings.EqualFold(named.Address(), vcenter.Address()) {
		return nil, fmt.Errorf("%s is not for %s; make its key server and spec.server agree", use.secretName(), target.Server)
	}
	vcenter.User, vcenter.Password = string(data["username"]), string(data["password"])
	vcenter.Thumbprint, vcenter.CACert = strings.ToUpper(strings.TrimSpace(string(data["thumbprint"]))), data["cacert"]
	// Whoever borrows an identity does not get to choose which certificate its password is shown to.
	if target.Identity == "" && vcenter.Thumbprint == "" {
		vcenter.Thumbprint = strings.ToUpper(target.Thumbprint)
	}
	if target.Thumbprint != "" && !strings.EqualFold(target.Thumbprint, vcenter.Thumbprint) {
		return nil, fmt.Errorf("spec.thumbprint is not what %s has under the key thumbprint; make the two agree", use.secretName())
	}
	return tenantAccount{vcenterAccount(vcenter)}, nil
}

// ownVCenters is the latest reading of --vsphere-config, or of the GOVC_* variables.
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
