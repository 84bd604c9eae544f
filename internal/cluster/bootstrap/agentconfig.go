package bootstrap

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/addons"
)

// AgentConfigFormat is the version of [AgentConfig].
const AgentConfigFormat = 1

// AgentLabel is on the Nodes that run the agent, and so have plumb-controller.
const AgentLabel = "plumb.dev/agent"

// AgentConfig is what a control-plane server's user data tells the agent, in /etc/plumb/agent.json.
type AgentConfig struct {
	Format int `json:"format"`
	// Member is the start of the Node's name.
	Member  string `json:"member"`
	Address string `json:"address"`
	// ControlPlane has the addresses of all its members, this server's included.
	ControlPlane []string `json:"controlPlane"`
	// MayBootstrap lets the server start a new etcd cluster on an empty volume.
	MayBootstrap bool `json:"mayBootstrap"`
	// Encrypts says that the server's API server encrypts the Secrets that it writes.
	Encrypts bool `json:"encrypts"`
	// Labels are those that the agent gives its own Node.
	Labels     map[string]string `json:"labels"`
	Credential Credential        `json:"credential"`
	// Addons are used only if the cluster has no record of its add-ons yet.
	Addons []addons.Addon `json:"addons"`
	// CertificateValidity is how long kubeadm's certificates last.
	CertificateValidity time.Duration `json:"certificateValidity"`
	Backups             BackupConfig  `json:"backups"`
	Restore             RestoreConfig `json:"restore,omitzero"`
}

// Credential is the cluster's login to its cloud, in the form in which the control plane keeps it.
type Credential struct {
	AuthURL   string `json:"authURL"`
	Region    string `json:"region,omitempty"`
	Interface string `json:"interface,omitempty"`
	CACert    string `json:"caCert,omitempty"`
	Insecure  bool   `json:"insecure,omitempty"`
	ID        string `json:"id"`
	Secret    string `json:"secret"`
}

// Login returns the credential as a client takes it.
func (c Credential) Login() cloudconfig.OpenStack {
	return cloudconfig.OpenStack{
		AuthURL: c.AuthURL, Region: c.Region, Interface: c.Interface, CACert: []byte(c.CACert), Insecure: c.Insecure,
		ApplicationCredentialID: c.ID, ApplicationCredentialSecret: cloudconfig.Secret(c.Secret),
	}
}

// GlobalSection returns the credential as the cloud controller manager's cloud.conf has it.
func (c Credential) GlobalSection() string {
	keys := flags{
		"auth-url": c.AuthURL, "region": c.Region, "os-endpoint-type": c.Interface, "tls-insecure": strconv.FormatBool(c.Insecure),
		"application-credential-id": c.ID, "application-credential-secret": c.Secret,
	}
	if c.CACert != "" {
		keys["ca-file"] = "/etc/cloud/ca.pem"
	}
	var section strings.Builder
	section.WriteString("[Global]\n")
	for _, key := range keys.list() {
		fmt.Fprintf(&section, "%s = %q\n", key.Name, key.Value)
	}
	return section.String()
}

// CredentialOf returns the part of a login that the control plane keeps.
func CredentialOf(cloud cloudconfig.OpenStack) Credential {
	return Credential{
		AuthURL: cloud.AuthURL, Region: cloud.Region, Interface: cloud.Interface, CACert: string(cloud.CACert), Insecure: cloud.Insecure,
		ID: cloud.ApplicationCredentialID, Secret: string(cloud.ApplicationCredentialSecret),
	}
}

func (s Server) agentConfig(secrets Secrets) AgentConfig {
	labels := map[string]string{AgentLabel: ""}
	maps.Copy(labels, s.restrictedLabels())
	backups := s.Backups(secrets.Keyring)
	backups.S3 = secrets.S3
	return AgentConfig{
		Format: AgentConfigFormat, Member: nodeName(s.Member), Address: s.Address, ControlPlane: s.ControlPlane,
		MayBootstrap: s.MayBootstrap, Encrypts: s.encrypts(), Labels: labels, Addons: s.Addons(), Credential: CredentialOf(secrets.Cloud),
		CertificateValidity: s.CertificateValidity(), Backups: backups, Restore: s.Restore,
	}
}
