package operator

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloudconfig"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/openstack/kind"
)

// credentialsKey is one cloud of one Secret. The zero key stands for the operator's own credentials.
type credentialsKey struct {
	secret types.NamespacedName
	cloud  string
}

type credentials struct {
	// source names the content that config was read from.
	source string
	config cloudconfig.OpenStack
	reason string
	err    error
	// scope is found anew by each sync.
	scope *scope
}

// credentialsOf returns whose credentials an object uses. A RouterInterface has its Router's.
func (o *operator) credentialsOf(t *tracked, providers map[engine.Key]*tracked) (credentialsKey, stall) {
	obj := t.current
	if link, ok := obj.(*api.RouterInterface); ok {
		key := engine.Key{Kind: kind.Router, Namespace: t.key.Namespace, Name: link.Spec.RouterRef}
		if providers[key] == nil {
			return credentialsKey{}, stall{api.ReasonProgressing, "waiting for " + key.String() + ", whose credentials it uses"}
		}
		obj = providers[key].current
	}
	switch ref := object.SettingsOf(obj).Credentials; {
	case ref != nil:
		return credentialsKey{types.NamespacedName{Namespace: t.key.Namespace, Name: ref.SecretName}, ref.CloudName}, stall{}
	case o.DefaultCloud == "":
		return credentialsKey{}, stall{api.ReasonInvalidConfiguration, "it has no credentials; set spec.cloudCredentialsRef, or start the operator with --default-cloud"}
	default:
		return credentialsKey{}, stall{}
	}
}

// load reads credentials, unless their source is as the last sync found it.
func (o *operator) load(ctx context.Context, key credentialsKey, last *credentials) *credentials {
	if key == (credentialsKey{}) {
		// Files give no events, so they are read again each period.
		source := time.Now().Truncate(o.Timing.Period).String()
		if last != nil && last.source == source {
			return last
		}
		c := o.loadDefault()
		c.source = source
		return c
	}

	s := o.secrets.get(ctx, key.secret)
	if last != nil && s.err == nil && last.source == s.digest {
		return last
	}
	c := &credentials{source: s.digest, reason: api.ReasonInvalidConfiguration}
	name := fmt.Sprintf("clouds.yaml of the Secret %q", key.secret.Name)
	switch text, found := s.data["clouds.yaml"]; {
	case s.err != nil:
		c.reason, c.err = api.ReasonProgressing, fmt.Errorf("waiting for the Secret %q: %w", key.secret.Name, s.err)
	case !found:
		c.err = fmt.Errorf("the Secret %q has no key clouds.yaml; put the credentials under that key", key.secret.Name)
	default:
		// A tenant wrote this, so it is parsed in the way that opens no file.
		var warnings []string
		c.config, warnings, c.err = cloudconfig.ParseCloudsYAML(name, text, key.cloud)
		for _, warning := range warnings {
			o.Log.Warn(warning, "namespace", key.secret.Namespace)
		}
		if authority := s.data["cacert"]; len(authority) > 0 {
			c.config.CACert = authority
		}
	}
	return c
}

func (o *operator) loadDefault() *credentials {
	config, warnings, err := cloudconfig.LoadOpenStack(o.DefaultCloud, o.Getenv)
	// Only the first reading, at the start, has no earlier credentials beside it.
	if o.credentials == nil {
		for _, warning := range warnings {
			o.Log.Warn(warning)
		}
	}
	return &credentials{config: config, reason: api.ReasonTransientError, err: err}
}
