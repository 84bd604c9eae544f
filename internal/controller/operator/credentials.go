package operator

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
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
