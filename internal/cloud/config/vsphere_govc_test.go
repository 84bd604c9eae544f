package config

import "testing"

func TestGovcsVariablesAreReadAsGovcDoes(t *testing.T) {
	cert, key := certificate(t)
	certFile := save(t, "cert.pem", cert)
	const url = "me:" + canaryPassword + "@vc.example"
	for name, c := range map[string]struct {
		env            texts
		effect         func(*VCenter)
		warning, fails string
	}{
		"all in the URL": {env: texts{"GOVC_URL": url}},
		"a whole URL": {
			env: texts{"GOVC_URL": "https://CORP%5Cme@corp:a%23b@[fd00::1]:8443/sdk", "GOVC_DATACENTER": "a,b"},
			effect: func(v *VCenter) {
				v.User, v.Password, v.Server, v.Port, v.Datacenters = `CORP\me@corp`, "a#b", "fd00::1", 8443, []string{"a,b"}
			},
		},
		"a user over the URL's": {env: texts{"GOVC_URL": url, "GOVC_USERNAME": `CORP\you`}, effect: func(v *VCenter) { v.User = `CORP\you` }},
		"a password in a file":  {env: texts{"GOVC_URL": "me@vc.example", "GOVC_PASSWORD": save(t, "password", canaryPassword+"\n")}},
		"insecure":              {env: texts{"GOVC_URL": url, "GOVC_INSECURE": "True"}, effect: func(v *VCenter) { v.Insecure = true }},
		"not quite insecure":    {env: texts{"GOVC_URL": url, "GOVC_INSECURE": "yes"}, warning: "still checked"},
		"authorities":           {env: texts{"GOVC_URL": url, "GOVC_TLS_CA_CERTS": certFile + ":" + certFile}, effect: func(v *VCenter) { v.CACert = []byte(cert + "\n" + cert) }},
		"known hosts": {
			env:    texts{"GOVC_URL": url, "GOVC_TLS_KNOWN_HOSTS": "/nowhere:" + save(t, "hosts", "vc.example "+someThumbprint+"\r\nvc.example:8443 00\nother 00\n")},
			effect: func(v *VCenter) { v.Thumbprint = someThumbprint },
		},
		"a certificate": {
			env:    texts{"GOVC_URL": "vc.example", "GOVC_CERTIFICATE": certFile, "GOVC_PRIVATE_KEY": save(t, "key.pem", key)},
			effect: func(v *VCenter) { v.User, v.Password = cert, key },
		},
		"a certificate too many": {env: texts{"GOVC_URL": url, "GOVC_CERTIFICATE": certFile}, warning: "GOVC_CERTIFICATE is ignored"},
		"no key":                 {env: texts{"GOVC_URL": "vc.example", "GOVC_CERTIFICATE": certFile}, fails: "needs GOVC_PRIVATE_KEY"},
		"no login":               {env: texts{"GOVC_URL": "vc.example"}, fails: "set GOVC_USERNAME and GOVC_PASSWORD"},
		"no authority":           {env: texts{"GOVC_URL": url, "GOVC_TLS_CA_CERTS": save(t, "ca", "text")}, fails: "no certificate"},
		"no TLS":                 {env: texts{"GOVC_URL": "http://" + url}, fails: "must use https"},
		"a raw backslash":        {env: texts{"GOVC_URL": `CORP\` + url}, fails: "in GOVC_USERNAME and GOVC_PASSWORD"},
		"a raw #":                {env: texts{"GOVC_URL": "me:1#canary@vc.example"}, fails: "in GOVC_USERNAME and GOVC_PASSWORD"},
	} {
		t.Run(name, func(t *testing.T) {
			got, warnings, err := LoadVCenters("", func(name string) string { return c.env[name] })
			wantError(t, err, c.fails)
			if err != nil {
				return
			}
			want := leastEntry().VCenter
			if c.effect != nil {
				c.effect(&want)
			}
			wantSame(t, got, []VSphereEntry{{Name: want.Server, VCenter: want}})
			if c.warning == "" {
				wantWarnings(t, warnings)
			} else {
				wantWarnings(t, warnings, c.warning)
			}
		})
	}
}

func TestTheCommandLineTakesASecretsCredentialsFromVariables(t *testing.T) {
	env := texts{}
	getenv := func(name string) string { return env[name] }
	got, _, err := LoadVCenters("", getenv)
	wantError(t, err, "")
	wantSame(t, got, nil)

	file := save(t, "vsphere.conf", "global: {server: vc.example, secretName: login, secretNamespace: kube-system, prot: 1}")
	_, _, err = LoadVCenters(file, getenv)
	wantError(t, err, "Secret kube-system/login, which only the cloud controller manager reads; set GOVC_USERNAME and GOVC_PASSWORD")

	env = texts{"GOVC_USERNAME": "me", "GOVC_PASSWORD": canaryPassword, "GOVC_URL": "https://VC.example/sdk", "GOVC_INSECURE": "1"}
	got, warnings, err := LoadVCenters(file, getenv)
	wantError(t, err, "")
	wantWarnings(t, warnings, `vsphere.conf:1: unknown key "prot"`)
	wantSame(t, got[0].VCenter, leastEntry().VCenter)
}

func TestGovcsVariablesMustAgreeWithAFile(t *testing.T) {
	file := save(t, "vsphere.conf", "global: {server: vc.example, user: me, password: secret, datacenters: [east]}")
	for _, c := range []struct{ variable, value, want string }{
		{"GOVC_URL", "me:" + canaryPassword + "@other.example", "GOVC_URL names the vCenter other.example:443, but the file has only vc.example"},
		{"GOVC_URL", "vc.example:8443", "GOVC_URL names"},
		{"GOVC_DATACENTER", "west", `GOVC_DATACENTER is "west"`},
		{"GOVC_DATACENTER", "/east", ""},
	} {
		_, _, err := LoadVCenters(file, func(name string) string { return texts{c.variable: c.value}[name] })
		wantError(t, err, c.want)
	}
}

func TestAVCenterIsPickedByItsServer(t *testing.T) {
	entries := []VSphereEntry{{VCenter: VCenter{Server: "a", Port: 443}}, {VCenter: VCenter{Server: "b", Port: 443}}, {VCenter: VCenter{Server: "b", Port: 8443}}}
	for server, want := range map[string]int{"A": 0, "https://a/sdk": 0, "b:443": 1, "b:8443": 2} {
		got, err := PickVCenter(entries, server)
		wantError(t, err, "")
		wantSame(t, got, entries[want])
	}
	for server, want := range map[string]string{"": "one of a, b:443, b:8443", "b": "one of b:443, b:8443", "a:1": "no credentials for the vCenter a:1", "c": "only for a, b"} {
		_, err := PickVCenter(entries, server)
		wantError(t, err, want)
	}
	got, err := PickVCenter(entries[:1], "")
	wantError(t, err, "")
	wantSame(t, got, entries[0])
	_, err = PickVCenter(nil, "a")
	wantError(t, err, "--vsphere-config")
}

func TestAManifestCannotChangeWhichCertificateIsBelieved(t *testing.T) {
	for name, strict := range map[string]VCenter{"an authority": {}, "another thumbprint": {Thumbprint: "00"}} {
		if _, err := strict.Pinned(someThumbprint); err == nil {
			t.Errorf("a manifest's thumbprint took the place of %s", name)
		}
	}
	got, err := VCenter{Insecure: true}.Pinned(someThumbprint)
	if err != nil || got.Insecure || got.Thumbprint != someThumbprint {
		t.Errorf("a config that checks nothing became %+v, %v", got, err)
	}
}
