package spec

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/object/manifest"
)

func TestWhatCannotWorkIsRefusedWithItsLine(t *testing.T) {
	const oidc = "oidcIssuerURL: 'https://id.example', oidcClientID: a"
	authentication := func(content string) string {
		return "kubeAPIServer: {authenticationConfigFile: /srv/a/a.yaml}\n  fileAssets: [{path: /srv/a/a.yaml, content: '{kind: AuthenticationConfiguration, " + content + "}'}]"
	}
	auditPolicy := func(content string) string {
		return "kubeAPIServer: {auditPolicyFile: /srv/a/a.yaml}\n  fileAssets: [{path: /srv/a/a.yaml, content: '" + content + "'}]"
	}
	for field, want := range map[string]string{
		"authentication: {kopeio: {}}":                          "spec.authentication: Plumb installs no authenticator",
		"controlPlaneKubelet: {protectKernelDefaults: true}":    "masterKubelet",
		"api: {access: [192.0.2.0/24]}":                         "kubernetesApiAccess",
		"kubelet: {serverTLSBootstrap: true}":                   "extraArgs",
		"kubeAPIServer: {authorizationConfigFile: /a}":          "extraArgs",
		"sshAccess: [192.0.2.7/24]":                             "192.0.2.7/32",
		auditPolicy("kind: Polcy: x"):                           "is not YAML",
		auditPolicy("{kind: Polcy}"):                            "needs kind: Policy",
		"isolateMasters: true":                                  "spec.isolateMasters: ",
		"topology: {bastion: {loadBalancer: {type: Internal}}}": "spec.topology.bastion.loadBalancer.type: ",
		"networking: {cilium: {enableEncryption: true}}":        "spec.networking.cilium.enableEncryption: ",
		"networking: {calico: {version: 3.3}}":                  "spec.networking.calico.version: ",
		"containerd: {configOverride: a}":                       "/etc/containerd/conf.d/",
		"containerd: {registryMirrors: {../a: [b]}}":            "this is not a registry",
		"containerd: {registryMirrors: {a: ['me:hunter2@b']}}":  "without a user or password",
		"egressProxy: {httpProxy: {host: 'me:hunter2@b'}}":      "this is not a host",
		"sysctlParameters: [fs.file-max]":                       "does not set one parameter",
		"kubeProxy: {enabled: false}":                           "no Service works without kube-proxy",
		"assets: {containerProxy: a, containerRegistry: b}":     "remove one of the two",

		"kubelet: {allowPrivileged: false}":                           "Pod Security admission",
		"kubelet: {evictionSoftGracePeriod: 30s}":                     "is not a list of pairs",
		"kubelet: {tlsCipherSuites: [AES]}":                           `"AES" is not a cipher suite`,
		"kubeControllerManager: {podEvictionTimeout: 1m}":             "has removed this flag",
		"kubeAPIServer: {basicAuthFile: /a}":                          "has removed this flag",
		"kubeAPIServer: {securePort: 6443}":                           "Plumb sets this itself",
		"kubeAPIServer: {auditLogMaxAge: ten}":                        "must be a number",
		"kubeAPIServer: {auditLogMaxAge: -1}":                         "is negative",
		"kubeAPIServer: {auditLogPth: /a}":                            `did you mean "auditLogPath"`,
		"kubeAPIServer: {auditLogPath: /etc/a.log}":                   "would have to write in all of /etc",
		"kubeAPIServer: {auditPolicyFile: a.yaml}":                    "begin it with /",
		"kubeAPIServer: {auditPolicyFile: /srv/a.yaml}":               "nothing creates /srv/a.yaml",
		"kubeAPIServer: {authorizationMode: AlwaysAllow}":             "depends on Node and RBAC",
		"kubeAPIServer: {authorizationMode: 'Node,RBAC,Webhook'}":     "need each other",
		"kubeAPIServer: {admissionControl: [PodSecurityPolicy]}":      "no longer has the plugin",
		"kubeAPIServer: {disableAdmissionPlugins: [NodeRestriction]}": "cannot be turned off",

		"kubeAPIServer: {oidcGroupsClaim: a}":                                  "give both, or neither",
		"kubeAPIServer: {" + oidc + ", oidcRequiredClaim: [a]}":                "spec.kubeAPIServer.oidcRequiredClaim: ",
		"kubeAPIServer: {" + oidc + ", extraArgs: {oidc-ca-file: /a}}":         "extraArgs.oidc-ca-file: the control plane's fileAssets have no certificate",
		"kubeAPIServer: {" + oidc + ", extraArgs: {oidc-signing-algs: ES256}}": "accepts every asymmetric algorithm",
		"kubeAPIServer: {" + oidc + ", authenticationConfigFile: /srv/a/a}":    "either this file or the oidc settings",
		authentication("anonymous: {enabled: true}"):                           "anonymous access to every path",
		authentication("anonymous: {enabled: false}"):                          "keeps the kubelet from probing",
		authentication("jwts: []"):                                             "is not an AuthenticationConfiguration",

		"cloudConfig: {openstack: {cloudConf: {Global.password: hunter2}}}":       "not a key that can be set",
		"cloudConfig: {openstack: {cloudConf: {LoadBalancer.internal-lb: ture}}}": "cloudConf.LoadBalancer.internal-lb: in cloud.conf, ",
		"cloudConfig: {openstack: {cloudConf: {LoadBalancer.lb-methd: a}}}":       "cloudConf.LoadBalancer.lb-methd: in cloud.conf, ",
	} {
		_, _, err := propose(t, nil, clusterWith(field))
		if err == nil || !strings.Contains(err.Error(), "a.yaml:8: Cluster/a.example: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q on line 8, and no password", field, err, want)
		}
	}
}

func TestOtherFieldsAreSilentOrWarnedOf(t *testing.T) {
	for field, want := range map[string]string{
		"channel: stable": "", "authorization: {rbac: {}}": "", "isolateMasters: false": "", "iam: {legacy: false}": "",
		"kubeAPIServer: {securePort: 443, insecurePort: 0, etcdServers: []}":       "",
		"kubelet: {cgroupDriver: systemd, networkPluginName: cni}":                 "",
		"kubeControllerManager: {horizontalPodAutoscalerTolerance: 0.1}":           "",
		"kubeAPIServer: {tlsCipherSuites: [TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305]}": "",
		"authorization: {alwaysAllow: {}}":                                         "does not act on spec.authorization",
		"kubeScheduler: {cpuRequest: 1}":                                           "does not act on spec.kubeScheduler.cpuRequest",
		"kubeAPIServer: {auditLogPath: /var/log/a.log}":                            "no request is audited",
		"nonMasqueradeCIDR: 172.20.0.0/14":                                         "does not act on spec.nonMasqueradeCIDR",
		"kubernetesVersion: 1.35.0":                                                "the newest Kubernetes",
		"kubernetesVersion: 1.36.0\n  containerd: {version: 2.0.15}":               "does not support Kubernetes 1.36",
	} {
		_, warnings, err := propose(t, nil, clusterWith(field, "cloudConfig: {openstack: {router: {externalNetwork: public, dnsServers: 192.0.2.53}}}"))
		var messages []string
		for _, warning := range warnings {
			if strings.HasPrefix(warning.Object, "Cluster/") {
				messages = append(messages, warning.Message)
			}
		}
		got := strings.Join(messages, "")
		if err != nil || !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("%s: got %v and the warnings %q, want %q", field, err, got, want)
		}
	}
}

func TestAStoredClusterWithRefusedFieldsCanBeFixedObjectByObject(t *testing.T) {
	was := built(clusterWith("authentication: {kopeio: {}}", "kubeAPIServer: {auditLogMaxAge: ten}", "containerd: 1"), masterGroup+"  volumes: [{encrypted: true}]\n")
	for remaining, fixed := range map[int]string{1: clusterWith(), 3: masterGroup} {
		s, _, err := propose(t, was, fixed)
		if err != nil {
			t.Fatal(err)
		}
		if problems := s.Check().Problems; len(problems) != remaining {
			t.Errorf("want %d problems to stop an update, got:\n%v", remaining, problems)
		}
	}
}

// The file lists the fields of the components in kOps 1.37's API, a component to a line.
func TestEveryComponentFieldOfKOpsIsEitherHonouredOrListed(t *testing.T) {
	text, err := os.ReadFile("testdata/kops-component-fields.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		names := strings.Fields(line)
		parent, node := "spec."+names[0], manifest.StoredSchema("Cluster")
		for step := range strings.SplitSeq(parent, ".") {
			node = node.Properties[step]
		}
		for _, name := range names[1:] {
			if _, isListed := manifest.KOpsField("Cluster", parent, name); isListed == (node.Properties[name] != nil) {
				t.Errorf("%s.%s must be in either the schema or the list of other fields; whether it is in both: %t", parent, name, isListed)
			}
		}
	}
}

func TestKubeletSettingsAreCheckedAsEachGroupGetsThem(t *testing.T) {
	was := built(clusterWith("kubelet: {imageGCHighThresholdPercent: 70, imageGCLowThresholdPercent: 60}"), masterGroup)
	for settings, want := range map[string]string{
		"imageGCLowThresholdPercent: 75":                "from 70% of the disk down to 75%",
		"evictionSoft: memory.available<1Gi":            "no grace period for memory.available",
		"tlsCertFile: /etc/ssl/certs/a.pem":             "give both, or neither",
		"maxParallelImagePulls: 2":                      "serializeImagePulls",
		"shutdownGracePeriodCriticalPods: 10s":          "make that at least 10s",
		"crashLoopBackOffMaxContainerRestartPeriod: 9s": "KubeletCrashLoopBackOffMax",
		"cpuCFSQuotaPeriod: 10ms":                       "CustomCPUCFSQuotaPeriod",

		"cpuCFSQuotaPeriod: 10ms, featureGates: {CustomCPUCFSQuotaPeriod: 'true'}": "<nil>",
	} {
		if _, _, err := propose(t, was, masterGroup+"  kubelet: {"+settings+"}\n"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
