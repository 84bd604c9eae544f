package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"plumb.dev/plumb/deploy/ccm"
	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// credential is an application credential for the control plane.
type credential struct {
	id         string
	generation generation
	secret     config.Secret
}

// ownCredentials returns those that the current user has created for the cluster. Keystone shows nobody else's.
func (c *Cluster) ownCredentials(ctx context.Context) (own []credential, _ error) {
	all, err := keystone.ListCredentials(ctx, c.project.Session)
	for _, a := range all {
		suffix, named := strings.CutPrefix(a.Name, c.credentialName(firstGeneration)+"-")
		if g := generation(suffix); named && !g.created().IsZero() {
			own = append(own, credential{id: a.ID, generation: g})
		} else if a.Name == c.credentialName(firstGeneration) {
			own = append(own, credential{id: a.ID})
		}
	}
	if err != nil && !c.project.Session.Delegated {
		return nil, fmt.Errorf("listing the application credentials: %w", err)
	}
	return own, nil
}

func (c *Cluster) cloudConfig(a credential) config.OpenStack {
	session, login := c.project.Session, c.project.Config
	return config.OpenStack{
		AuthURL: session.AuthURL, Region: session.Region, Interface: login.Interface, CACert: login.CACert, Insecure: login.Insecure,
		ApplicationCredentialID: a.id, ApplicationCredentialSecret: a.secret,
	}
}

const supplyAdvice = "log in with a password or an application credential that is unrestricted, " +
	"or put an application credential for the cluster into clouds.yaml and name that entry with --cluster-credential"

// planCredential returns the credential that the user supplies, or one of the cluster's that works. It returns
// none, and no error, if one is to be created.
func (c *Cluster) planCredential(ctx context.Context) (credential, error) {
	if c.env.Credential != nil {
		a, err := c.suppliedCredential(ctx)
		if err != nil {
			return credential{}, fmt.Errorf("--cluster-credential: %w", err)
		}
		return a, nil
	}
	inUse := c.usageOf(c.runner.Latest).credentials
	if slices.ContainsFunc(inUse, func(a credential) bool { return a.generation == suppliedGeneration }) {
		c.env.Warn("the control plane has a credential that was supplied, and without --cluster-credential its new servers get one that Plumb creates")
	}
	own, err := c.ownCredentials(ctx)
	if err != nil {
		return credential{}, fmt.Errorf("%w; %s", err, supplyAdvice)
	}
	for _, a := range slices.Concat(inUse, own) {
		if !a.generation.hasRules(c.accessRules()) {
			continue
		}
		if err := c.loadKeys(ctx); err != nil {
			return credential{}, err
		}
		a.secret = c.secretOf(a.generation)
		if err := c.tryCredential(ctx, a); !errors.Is(err, errRevoked) && !errors.Is(err, errNotAdmitted) {
			return a, err
		}
	}

	return credential{}, c.checkCanCreateCredential()
}

func (c *Cluster) checkCanCreateCredential() error {
	session := c.project.Session
	if session.Delegated {
		return errors.New("the control plane needs an application credential of its own, which a trust or a restricted credential cannot create; " + supplyAdvice)
	}
	if roles, _ := keystone.MemberRoles(session.Roles); len(roles) == 0 {
		return fmt.Errorf("the control plane's credential needs the role member, and this login has only %s; get that role, or name a credential with --cluster-credential",
			strings.Join(session.Roles, ", "))
	}
	return nil
}

func (c *Cluster) suppliedCredential(ctx context.Context) (credential, error) {
	login, err := c.env.Credential()
	if err != nil {
		return credential{}, err
	}
	if login.ApplicationCredentialSecret == "" {
		return credential{}, fmt.Errorf("the cloud %q has no application credential, and the servers are given nothing else; create one with openstack application credential create", login.Cloud)
	}
	// Its secret goes to its own Keystone first, in case it is for another cloud.
	login.Region = cmp.Or(login.Region, c.project.Session.Region)
	session, err := c.project.Session.ConnectAs(ctx, login)
	if err != nil {
		return credential{}, err
	}
	defer session.Close()
	switch {
	case session.ProjectID != c.project.Session.ProjectID:
		return credential{}, fmt.Errorf("the cloud %q logs in to the project %s, and the cluster is in %s; create the credential there", login.Cloud, session.ProjectName, c.project.Session.ProjectName)
	case session.Admin:
		return credential{}, fmt.Errorf("the cloud %q has the role admin, which would give the cluster the whole cloud; create a credential with --role member --role reader", login.Cloud)
	case !session.Delegated:
		c.env.Warn(fmt.Sprintf("the credential of the cloud %q is unrestricted, so whoever gets it from the cluster can create others", login.Cloud))
	}
	// No rule of the cluster's allows this call.
	if admitted, _ := session.Compute.Admits(ctx, "os-keypairs", nil); admitted {
		c.env.Warn(fmt.Sprintf("the credential of the cloud %q is not limited by access rules, so whoever gets it from the cluster can delete or rebuild any server of the project", login.Cloud))
	}
	a := credential{id: cmp.Or(session.CredentialID, login.ApplicationCredentialID), generation: suppliedGeneration, secret: login.ApplicationCredentialSecret}
	err = c.tryCredential(ctx, a)
	if errors.Is(err, errNotAdmitted) {
		err = fmt.Errorf("%w; give it the rules in deploy/ccm/access-rules.json, or none if the cloud does not check them", err)
	}
	return a, err
}

// accessRules returns the calls that the control plane makes. It may write only where the cluster's backups are.
func (c *Cluster) accessRules() (rules []keystone.AccessRule) {
	_ = json.Unmarshal([]byte(ccm.AccessRules), &rules) // Tests read it.
	location := c.backupLocation()
	if location.Store != "" {
		rules = slices.DeleteFunc(rules, func(rule keystone.AccessRule) bool { return rule.Service == "image" && rule.Method != http.MethodGet })
	}
	return append(rules, location.SwiftRules()...)
}

// createCredential creates one with access rules or, if the cloud cannot check those, one without.
func (c *Cluster) createCredential(ctx context.Context) (credential, error) {
	roles, standard := keystone.MemberRoles(c.project.Session.Roles)
	if !standard {
		c.env.Warn("this login has no role named member, so the control plane's credential gets all its roles except those for administration")
	}
	a, err := c.createAndTry(ctx, roles, c.accessRules())
	if errors.Is(err, errNotAdmitted) {
		c.env.Warn(err.Error() + ", so the control plane gets one without, which can do all that a member of the project can; " +
			"the cloud's operator enables access rules with service_type in each service's [keystone_authtoken]")
		a, err = c.createAndTry(ctx, roles, nil)
	}
	if err == nil {
		c.env.Note("Created the application credential " + c.credentialName(a.generation) + " for the control plane.")
	}
	return a, err
}

func (c *Cluster) createAndTry(ctx context.Context, roles []keystone.Role, rules []keystone.AccessRule) (credential, error) {
	a := credential{generation: newGeneration(c.accessRules(), c.stored.Trusts().ControlPlane.Generation())}
	a.secret = c.secretOf(a.generation)
	created, err := keystone.CreateCredential(ctx, c.project.Session, keystone.Credential{
		Name: c.credentialName(a.generation), Description: "The control plane of " + c.stored.Name, Secret: string(a.secret), Roles: roles, AccessRules: rules,
	})
	if err != nil && engine.ClassOf(err) == engine.Refused {
		return credential{}, fmt.Errorf("Keystone did not create an application credential for the control plane: %w; %s", err, supplyAdvice)
	} else if err != nil {
		// If it exists after all, the next run finds it by its name.
		return credential{}, fmt.Errorf("creating an application credential for the control plane: %w; run the command again", err)
	}
	if len(created.AccessRules) < len(rules) {
		c.env.Warn("this Keystone does not know access rules, so the control plane's credential can do all that a member of the project can")
	}
	a.id = created.ID
	if err := c.tryCredential(ctx, a); err != nil {
		return credential{}, errors.Join(err, c.revoke(ctx, a))
	}
	return a, nil
}

func (c *Cluster) revoke(ctx context.Context, a credential) error {
	if err := kind.IgnoreNotFound(keystone.DeleteCredential(ctx, c.project.Session, c.project.Session.UserID, a.id)); err != nil {
		return fmt.Errorf("deleting the application credential %s: %w", c.credentialName(a.generation), err)
	}
	return nil
}
