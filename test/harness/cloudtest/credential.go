package cloudtest

import (
	"fmt"
	"net/http"
)

// Credential is an application credential with its secret.
type Credential struct{ ID, Secret string }

// CredentialsURL is the collection of the user's application credentials.
func (a *Account) CredentialsURL() string {
	return a.endpoints["identity"] + "/users/" + a.UserID + "/application_credentials"
}

// AppCredentials lists the user's application credentials, except the sandbox's own.
func (a *Account) AppCredentials() (own []JSON) {
	a.t.Helper()
	for _, c := range a.Call(http.MethodGet, a.CredentialsURL(), "").Objects("application_credentials") {
		if c.Text("name") != "reader" {
			own = append(own, c)
		}
	}
	return own
}

// CreateCredential creates an application credential of the user's.
func (a *Account) CreateCredential(attributes string, args ...any) Credential {
	a.t.Helper()
	created := a.Call(http.MethodPost, a.CredentialsURL(), "application_credential: %s", fmt.Sprintf(attributes, args...))
	c := Credential{created.Text("application_credential.id"), created.Text("application_credential.secret")}
	// The test may have deleted it already.
	a.t.Cleanup(func() { a.send(http.MethodDelete, a.CredentialsURL()+"/"+c.ID, "application/json", nil) })
	return c
}

// StatusAs logs in with a credential and makes a request. It returns the request's status, or that of a refused login.
func (a *Account) StatusAs(c Credential, method, url, body string, args ...any) int {
	a.t.Helper()
	other := *a
	other.Token = ""
	login := other.send(http.MethodPost, a.Credentials.AuthURL+"/auth/tokens", "application/json",
		a.encode("auth: {identity: {methods: [application_credential], application_credential: {id: %q, secret: %q}}}", c.ID, c.Secret))
	if login.status != http.StatusCreated {
		return login.status
	}
	other.Token = login.header.Get("X-Subject-Token")
	return other.send(method, url, "application/json", a.encode(body, args...)).status
}

// Download returns an image's data.
func (a *Account) Download(image Resource) []byte {
	a.t.Helper()
	answer := a.send(http.MethodGet, image.URL+"/file", "application/json", nil)
	if answer.status != http.StatusOK {
		a.t.Fatalf("%s: status %d", answer.request, answer.status)
	}
	return answer.body
}
