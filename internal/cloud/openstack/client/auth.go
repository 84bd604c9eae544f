package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

// Failed logins are spaced out, doubling each time. Refused ones start slower, since they can lock the account.
const (
	pauseAfterFailedLogin  = time.Second
	pauseAfterRefusedLogin = 30 * time.Second
	longestLoginPause      = 5 * time.Minute
)

// grant is a token and what Keystone says about it.
type grant struct {
	IssuedAt  time.Time             `json:"issued_at"`
	ExpiresAt time.Time             `json:"expires_at"`
	User      tokens.User           `json:"user"`
	Project   tokens.Project        `json:"project"`
	Roles     []tokens.Role         `json:"roles"`
	Catalog   []tokens.CatalogEntry `json:"catalog"`

	// Credential is set if the token is an application credential's, and Trust if it is a trust's.
	Credential *struct {
		ID         string `json:"id"`
		Restricted bool   `json:"restricted"`
	} `json:"application_credential"`
	Trust *struct{} `json:"OS-TRUST:trust"`

	token   string
	renewAt time.Time // by our clock; zero if only a 401 will tell
}

// authenticator keeps a session supplied with a valid token.
type authenticator struct {
	config   cloudconfig.OpenStack
	keystone *Service
	current  atomic.Pointer[grant]

	// lock can be waited for under a context. It guards the fields below.
	lock      chan struct{}
	failure   error
	pause     time.Duration
	nextLogin time.Time
}

// token returns the token to send. Near its expiry one caller renews it while the others carry on.
func (a *authenticator) token(ctx context.Context) string {
	held := a.current.Load()
	if held.renewAt.IsZero() || time.Now().Before(held.renewAt) {
		return held.token
	}
	select {
	case a.lock <- struct{}{}:
		_ = a.renew(ctx, held.token) // the old token may still be good; if not, its 401 brings this error up again
		<-a.lock
	default:
	}
	return a.current.Load().token
}

// replace gets a new token for one that was rejected. Callers with the same token share one login.
func (a *authenticator) replace(ctx context.Context, rejected string) error {
	if a.config.Token != "" {
		return failf(engine.Refused, "the token has expired or been revoked, and Plumb cannot renew a token that it was given; "+
			"issue a new one, or use an application credential")
	}
	select {
	case a.lock <- struct{}{}:
		defer func() { <-a.lock }()
		return a.renew(ctx, rejected)
	case <-ctx.Done():
		return a.keystone.interrupted()
	}
}

// renew must be called with the lock held.
func (a *authenticator) renew(ctx context.Context, old string) error {
	held := a.current.Load()
	if held.token != old {
		return nil
	}
	if time.Now().Before(a.nextLogin) {
		return a.failure
	}
	fresh, err := a.login(ctx)
	if err == nil && fresh.Project.ID != held.Project.ID {
		// In another project everything would look absent.
		err = failf(engine.Refused, "the credentials now lead to project %s, not %s; start Plumb again if that is intended", fresh.Project.ID, held.Project.ID)
	}
	switch {
	case err == nil:
		a.current.Store(fresh)
		a.pause = 0
	case ctx.Err() == nil:
		least := pauseAfterFailedLogin
		if engine.ClassOf(err) == engine.Refused {
			least = pauseAfterRefusedLogin
		}
		a.pause = min(max(2*a.pause, least), longestLoginPause)
		a.failure, a.nextLogin = err, time.Now().Add(a.pause)
	}
	return err
}

func (a *authenticator) login(ctx context.Context) (*grant, error) {
	call, err := a.loginCall()
	if err != nil {
		return nil, failf(engine.Refused, "the credentials are incomplete: %v", err)
	}
	reply, err := a.keystone.do(ctx, call)
	if err != nil {
		return nil, a.explain(reply, err)
	}
	var g grant
	err = decode(reply.body, "token", &g)
	g.token = cmp.Or(reply.header.Get("X-Subject-Token"), string(a.config.Token))
	switch {
	case err != nil || g.token == "":
		return nil, a.notKeystone(engine.Transient)
	case g.Project.ID == "":
		return nil, failf(engine.Refused, "the credentials name no project; set %s", a.config.Terms().Project)
	}
	// The lifetime comes from Keystone's own two times, so our clock need not agree with its.
	if lifetime := g.ExpiresAt.Sub(cmp.Or(g.IssuedAt, time.Now())); lifetime > 0 && a.config.Token == "" {
		g.renewAt = time.Now().Add(lifetime / 5 * 4)
	}
	return &g, nil
}

func (a *authenticator) loginCall() (*call, error) {
	options := authOptions(a.config)
	if token := options.TokenID; token != "" && options.Scope == (tokens.Scope{}) {
		// Exchanging the token would lose its project, so ask what it is good for.
		header := map[string]string{"X-Auth-Token": token, "X-Subject-Token": token}
		return &call{method: http.MethodGet, path: "auth/tokens", header: header, readOnly: true}, nil
	}
	scope, err := options.ToTokenV3ScopeMap()
	if err != nil {
		return nil, err
	}
	request, err := options.ToTokenV3CreateMap(scope)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(request)
	return &call{method: http.MethodPost, path: "auth/tokens", body: body, readOnly: true}, err
}

// authOptions leaves out the names that an id makes needless, since gophercloud refuses both together.
func authOptions(c cloudconfig.OpenStack) tokens.AuthOptions {
	var o tokens.AuthOptions
	switch {
	case c.Token != "":
		o.TokenID = string(c.Token)
	case c.UserID != "":
		o.UserID = c.UserID
	default:
		o.Username = c.Username
		o.DomainID, o.DomainName = idOrName(c.UserDomain)
	}
	if c.ApplicationCredentialSecret != "" { // it brings its own scope
		o.ApplicationCredentialID = c.ApplicationCredentialID
		o.ApplicationCredentialName = c.ApplicationCredentialName
		o.ApplicationCredentialSecret = string(c.ApplicationCredentialSecret)
		return o
	}
	o.Password = string(c.Password)
	switch {
	case c.TrustID != "":
		o.Scope.TrustID = c.TrustID
	case c.ProjectID != "":
		o.Scope.ProjectID = c.ProjectID
	case c.ProjectName != "":
		o.Scope.ProjectName = c.ProjectName
		o.Scope.DomainID, o.Scope.DomainName = idOrName(c.ProjectDomain)
	}
	return o
}

func idOrName(domain cloudconfig.Domain) (id, name string) {
	if domain.ID != "" {
		return domain.ID, ""
	}
	return "", domain.Name
}

// explain says how to fix a failed login. Keystone's own messages rarely do, on purpose.
func (a *authenticator) explain(reply *reply, err error) error {
	if reply == nil {
		return err
	}
	if reply.isWebPage() {
		return a.notKeystone(engine.Transient)
	}
	refused := reply.status == http.StatusUnauthorized || reply.status == http.StatusForbidden && a.config.TrustID != ""
	if !refused && reply.status != http.StatusNotFound && reply.status != http.StatusMethodNotAllowed {
		return err
	}
	fault := parseFault(reply.body)
	if !refused && !fault.saysAbsent(keystone) {
		return a.notKeystone(engine.ClassOf(err))
	}
	c := a.config
	var what, advice string
	switch {
	case c.Token != "":
		what, advice = "the token", "it may have expired or be for another project, so issue a new one"
	case c.ApplicationCredentialSecret != "":
		what = fmt.Sprintf("application credential %q", cmp.Or(c.ApplicationCredentialID, c.ApplicationCredentialName))
		advice = "check its id or name and its secret, and that it has not expired"
	case c.TrustID != "":
		what = fmt.Sprintf("the login of user %q through a trust", cmp.Or(c.UserID, c.Username))
		advice = "check the password and the trust's id, and that the user is its trustee"
	default:
		what = fmt.Sprintf("the login of user %q", cmp.Or(c.UserID, c.Username))
		if project := cmp.Or(c.ProjectID, c.ProjectName); project != "" {
			what += fmt.Sprintf(" to project %q", project)
		}
		advice = "check the password, the user, the project and their domains"
	}
	if fault.message != "" && fault.message != keystoneSaysNothing {
		what += " (" + a.keystone.link.secrets.clean(fault.message) + ")"
	}
	return failf(engine.Refused, "Keystone at %s refused %s; %s", a.keystone.base.Host, what, advice)
}

const keystoneSaysNothing = "The request you have made requires authentication."

func (a *authenticator) notKeystone(class engine.Class) error {
	return failf(class, "%s does not answer as Keystone v3 does; check %s", a.keystone.base, a.config.Terms().AuthURL)
}

// checkExpected refuses a token for another project or user than the settings name. Keystone does not notice that:
// an application credential, a token and a trust bring their own project, and an id takes precedence over a name.
func (g *grant) checkExpected(config cloudconfig.OpenStack) error {
	actual := map[cloudconfig.TokenAttribute]string{
		cloudconfig.ProjectID: g.Project.ID, cloudconfig.ProjectName: g.Project.Name,
		cloudconfig.ProjectDomainID: g.Project.Domain.ID, cloudconfig.ProjectDomainName: g.Project.Domain.Name,
	}
	// A trust may impersonate the user who made it.
	if config.TrustID == "" {
		actual[cloudconfig.UserID], actual[cloudconfig.Username] = g.User.ID, g.User.Name
	}
	var conflicts []string
	for _, e := range config.Expected {
		if value := actual[e.Attribute]; value != "" && !strings.EqualFold(value, e.Value) {
			conflicts = append(conflicts, fmt.Sprintf("%s (the login's %s is %q)", e.Origin, e.Attribute, value))
		}
	}
	if len(conflicts) == 0 {
		return nil
	}
	return failf(engine.Refused, "the credentials log in to project %q, which conflicts with %s; unset the variables that belong to another login, or use a new shell",
		g.Project.Name, strings.Join(conflicts, ", "))
}
