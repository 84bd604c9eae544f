package bootstrap

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
)

// Fault is a setting with which a server would not work, or with Warning, one that probably does not do what was meant.
type Fault struct {
	// Path is that of a field, such as spec.kubeAPIServer.auditLogPath.
	Path, Message string
	Warning       bool
}

type faults []Fault

func (f *faults) refuse(path, format string, args ...any) {
	*f = append(*f, Fault{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (f *faults) warn(path, format string, args ...any) {
	*f = append(*f, Fault{Path: path, Message: fmt.Sprintf(format, args...), Warning: true})
}

// CheckSettings finds the values in a component's table that fit their type, but that the component would not start with.
func CheckSettings(at string, settings []Setting) []Fault {
	var found faults
	for _, s := range settings {
		if !s.isSet() {
			continue
		}
		field, text := at+"."+s.Field, s.text()
		isOutput := s.Mount == MountLog && text == standardOutput
		switch _, err := s.configValue(); {
		case err != nil:
			found.refuse(field, "%q %v", text, err)
		case s.Mount != "" && !isOutput && !path.IsAbs(text):
			found.refuse(field, "%q is not a path on the server; begin it with /", text)
		case s.Mount == MountLog && isSystemDirectory(path.Dir(text)):
			found.refuse(field, "the pod would have to write in all of %s; put the log under /var/log", path.Dir(text))
		case s.value.Kind() == reflect.Pointer && strings.HasPrefix(text, "-") && !mayBeNegative(s):
			found.refuse(field, "%s is negative; write 0 or more", text)
		case s.Field == "tlsCipherSuites":
			for _, name := range splitList(text) {
				if !isCipherSuite(name) {
					found.refuse(field, "%q is not a cipher suite; write it like TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", name)
				}
			}
		}
	}
	return found
}

// mayBeNegative reports whether a negative value has a meaning, such as no limit.
func mayBeNegative(s Setting) bool {
	return slices.Contains([]string{"podPidsLimit", "evictionMaxPodGracePeriod", "terminatedPodGCThreshold", "volumeStatsAggPeriod", "kubeAPIQPS", "qps"}, s.Field)
}

func isCipherSuite(name string) bool {
	return slices.ContainsFunc(append(tls.CipherSuites(), tls.InsecureCipherSuites()...), func(suite *tls.CipherSuite) bool {
		// Kubernetes also knows two of them by an older name.
		return suite.Name == name || strings.HasSuffix(name, "_POLY1305") && suite.Name == name+"_SHA256"
	})
}

// Check finds the Cluster's settings that do not work together, or not on the servers of this group.
func (s Server) Check() []Fault {
	if s.Group.Role() == api.RoleBastion {
		return nil
	}
	var found faults
	if s.isControlPlane() {
		spec := s.Cluster.Spec
		s.checkAPIServer(&found)
		s.checkAuthentication(&found)
		s.checkConfigFiles(&found)
		s.checkFilesExist(&found, "spec.kubeAPIServer", Settings(spec.KubeAPIServer))
		s.checkFilesExist(&found, "spec.kubeControllerManager", Settings(spec.KubeControllerManager))
		s.checkFilesExist(&found, "spec.kubeScheduler", Settings(spec.KubeScheduler))
	}
	c, oldest := s.containerd(), s.oldestContainerd()
	if release, err := version.ParseGeneric(c.Version); err == nil && !isTrue(c.SkipInstall) && release.LessThan(version.MustParseGeneric(oldest)) {
		found.warn("spec.containerd.version", "containerd %s does not support Kubernetes 1.%d; name %s or later", c.Version, s.minor(), oldest)
	}
	return found
}

// CheckKubelet finds the kubelet's settings that do not work together, once the group's are laid over the Cluster's.
func (s Server) CheckKubelet() []Fault {
	if s.Group.Role() == api.RoleBastion {
		return nil
	}
	const at = "spec.kubelet"
	var found faults
	k := s.kubelet()
	s.checkFilesExist(&found, at, Settings(k))
	if (k.TLSCertFile == "") != (k.TLSPrivateKeyFile == "") {
		found.refuse(at, "its kubelets have only one of tlsCertFile and tlsPrivateKeyFile; give both, or neither")
	}
	soft, _ := splitPairs(k.EvictionSoft, "<")
	periods, _ := splitPairs(k.EvictionSoftGracePeriod, "=")
	for _, signal := range slices.Sorted(maps.Keys(soft)) {
		if periods[signal] == "" {
			found.refuse(at+".evictionSoft", "its kubelets have no grace period for %s; add %[1]s=30s to evictionSoftGracePeriod", signal)
		}
	}
	if high, low := valueOr(k.ImageGCHighThresholdPercent, 85), valueOr(k.ImageGCLowThresholdPercent, 80); high > 100 || low >= high {
		found.refuse(at, "its kubelets would remove images from %d%% of the disk down to %d%%; make imageGCLowThresholdPercent less than imageGCHighThresholdPercent, and that at most 100", high, low)
	}
	if valueOr(k.MaxParallelImagePulls, 1) > 1 && !isFalse(k.SerializeImagePulls) {
		found.refuse(at+".maxParallelImagePulls", "its kubelets pull one image at a time; set serializeImagePulls: false too")
	}
	if critical := k.ShutdownGracePeriodCriticalPods; critical != nil && critical.Duration > cmp.Or(k.ShutdownGracePeriod, &api.Duration{}).Duration {
		found.refuse(at+".shutdownGracePeriodCriticalPods", "this is a part of its kubelets' shutdownGracePeriod; make that at least %s", critical.Duration)
	}
	isOn := func(gate string) bool {
		return strings.Contains(flags{}.with(Settings(k), k.ExtraArgs)["feature-gates"], gate+"=true")
	}
	if k.CrashLoopBackOffMaxContainerRestartPeriod != nil && s.minor() < 35 && !isOn("KubeletCrashLoopBackOffMax") {
		found.refuse(at+".crashLoopBackOffMaxContainerRestartPeriod", "from Kubernetes 1.32 to 1.34, this needs the kubelet's gate KubeletCrashLoopBackOffMax; turn it on in featureGates")
	}
	if period := k.CPUCFSQuotaPeriod; period != nil && period.Milliseconds() != 100 && s.minor() < 35 && !isOn("CustomCPUCFSQuotaPeriod") {
		found.refuse(at+".cpuCFSQuotaPeriod", "a period other than 100ms needs the kubelet's gate CustomCPUCFSQuotaPeriod; turn it on in featureGates")
	}
	return found
}

func valueOr(value *int32, otherwise int32) int32 {
	if value == nil {
		return otherwise
	}
	return *value
}

// checkFilesExist refuses a file that nothing creates. A script in additionalUserData may create any.
func (s Server) checkFilesExist(found *faults, at string, settings []Setting) {
	if len(s.Group.Spec.AdditionalUserData) > 0 {
		return
	}
	for _, setting := range settings {
		if setting.Mount == "" || setting.Mount == MountLog || !setting.isSet() {
			continue
		}
		file := setting.text()
		_, isAsset := s.assetAt(file)
		isPresent := slices.ContainsFunc(kubeadmDirectories, func(directory string) bool { return isWithin(file, directory) })
		if path.IsAbs(file) && !isAsset && !isPresent {
			found.refuse(at+"."+setting.Field, "nothing creates %s on a server with the role %s; add it to fileAssets, or if the image has it, name it in extraArgs", file, s.Group.Role())
		}
	}
}

// apiField returns the path of the field that gives the API server a flag.
func (s Server) apiField(flag string) string {
	const at = "spec.kubeAPIServer"
	server := s.Cluster.Spec.KubeAPIServer
	if server.ExtraArgs[flag] != "" {
		return at + ".extraArgs." + flag
	}
	for _, setting := range Settings(server) {
		if setting.Flag == flag && setting.isSet() {
			return at + "." + setting.Field
		}
	}
	return at
}

// removedPlugins are the admission plugins that kOps has turned on or documented, and that Kubernetes 1.31 lacks.
var removedPlugins = []string{"Initializers", "PersistentVolumeLabel", "PodPreset", "PodSecurityPolicy", "SecurityContextDeny", "DenyEscalatingExec"}

func (s Server) checkAPIServer(found *faults) {
	f := s.requestedAPIFlags()
	enabled, disabled := splitList(f["enable-admission-plugins"]), splitList(f["disable-admission-plugins"])
	for _, plugin := range enabled {
		if slices.Contains(removedPlugins, plugin) {
			found.refuse(s.apiField("enable-admission-plugins"), "Kubernetes no longer has the plugin %s; remove it", plugin)
		}
	}
	for _, plugin := range disabled {
		if slices.Contains(removedPlugins, plugin) || slices.Contains(enabled, plugin) {
			found.refuse(s.apiField("disable-admission-plugins"), "%s cannot be turned off, since it is also turned on or no longer exists; remove it", plugin)
		}
	}

	modes := splitList(f["authorization-mode"])
	lacksDefaults := !slices.Contains(modes, "Node") || !slices.Contains(modes, "RBAC")
	if s.Cluster.Spec.KubeAPIServer.AuthorizationMode != "" && (lacksDefaults || slices.Contains(modes, "AlwaysAllow")) {
		found.refuse(s.apiField("authorization-mode"), "the cluster depends on Node and RBAC; write Node,RBAC or Node,RBAC,Webhook")
	}
	if slices.Contains(modes, "Webhook") != (f["authorization-webhook-config-file"] != "") {
		found.refuse(s.apiField("authorization-mode"), "the mode Webhook and authorizationWebhookConfigFile need each other; give both, or neither")
	}

	switch hasBackend := f["audit-log-path"]+f["audit-webhook-config-file"] != ""; {
	case hasBackend && f["audit-policy-file"] == "":
		found.warn("spec.kubeAPIServer", "without a policy, no request is audited; add auditPolicyFile")
	case !hasBackend && f["audit-policy-file"] != "":
		found.warn(s.apiField("audit-policy-file"), "the audit events go nowhere; add auditLogPath or auditWebhookConfigFile")
	}
	if chance, err := strconv.ParseFloat(f["goaway-chance"], 64); f["goaway-chance"] != "" && (err != nil || chance < 0 || chance > 0.02) {
		found.refuse(s.apiField("goaway-chance"), `%q is not a chance from 0 to 0.02; write it like "0.001"`, f["goaway-chance"])
	}
}

// configFileKinds has the API server's flags that name a YAML file, and the kind that the file must declare, if any.
var configFileKinds = map[string]string{
	"audit-policy-file": "Policy", "encryption-provider-config": "EncryptionConfiguration", "admission-control-config-file": "",
	"audit-webhook-config-file": "", "authentication-token-webhook-config-file": "", "authorization-webhook-config-file": "",
}

// checkConfigFiles quotes nothing of a file, which may hold keys.
func (s Server) checkConfigFiles(found *faults) {
	f := s.requestedAPIFlags()
	for _, flag := range slices.Sorted(maps.Keys(configFileKinds)) {
		text, isAsset := s.assetAt(f[flag])
		var file heading
		switch kind := configFileKinds[flag]; {
		case !isAsset:
		case yaml.Unmarshal([]byte(text), &file) != nil:
			found.refuse(s.apiField(flag), "the content of %s in fileAssets is not YAML, so the API server would not start; correct it", f[flag])
		case kind != "" && file.Kind != kind:
			found.refuse(s.apiField(flag), "%s in fileAssets needs kind: %s, or the API server would not start; correct it", f[flag], kind)
		}
	}
}

func (s Server) checkAuthentication(found *faults) {
	f := s.requestedAPIFlags()
	usesOIDC := slices.ContainsFunc(f.list(), func(a argument) bool { return strings.HasPrefix(a.Name, "oidc-") })
	switch {
	case usesOIDC && f["authentication-config"] != "":
		found.refuse(s.apiField("authentication-config"), "the API server takes either this file or the oidc settings; move those into the file")
	case usesOIDC && (!strings.HasPrefix(f["oidc-issuer-url"], "https://") || f["oidc-client-id"] == ""):
		found.refuse("spec.kubeAPIServer", "OpenID Connect takes an oidcIssuerURL that begins with https://, and an oidcClientID; give both, or neither")
	case !s.limitsAnonymous():
	case strings.Contains(f["feature-gates"], anonymousGate+"=false"):
		found.refuse(s.apiField("feature-gates"), "the limit on anonymous access needs the gate %s; remove it here, %s", anonymousGate, orAllowAnonymous)
	default:
		_, err := s.authentication()
		if fault, isFault := errors.AsType[flagError](err); isFault {
			found.refuse(s.apiField(fault.flag), "%v", fault)
		}
	}
}

var (
	registryName = regexp.MustCompile(`^(\*|[a-zA-Z0-9_][a-zA-Z0-9._-]*(:[0-9]+)?)$`)
	mirrorText   = regexp.MustCompile(`^(https?://)?[\w.\[\]:-]+(/[\w./~%-]*)?$`)
	sysctlLine   = regexp.MustCompile(`^\s*-?[\w*][\w./*-]*\s*=[^\n\r]*$`)
	proxyHost    = regexp.MustCompile(`^(https?://)?([\w.-]+|\[[0-9a-fA-F:]+\])$`)
	exclusions   = regexp.MustCompile(`^[\w.*:/\[\], -]*$`)
	cloudConfKey = regexp.MustCompile(`^(?i:Networking|Route|Metadata|LoadBalancer|LoadBalancerClass\.[\w.-]+)\.[\w-]+$`)
)

// CheckHost checks the settings of the operating system that a Cluster or a group has. No message quotes an address,
// which may have a password in it.
func CheckHost(containerd api.Containerd, sysctls []string) []Fault {
	var found faults
	for i, line := range sysctls {
		if !sysctlLine.MatchString(line) {
			found.refuse(fmt.Sprintf("spec.sysctlParameters[%d]", i), "%q does not set one parameter; write it like fs.file-max=1000000", line)
		}
	}
	for _, registry := range slices.Sorted(maps.Keys(containerd.RegistryMirrors)) {
		at, mirrors := "spec.containerd.registryMirrors."+registry, containerd.RegistryMirrors[registry]
		switch {
		case !registryName.MatchString(registry):
			found.refuse(at, `this is not a registry; write its host, such as docker.io, or "*" for all`)
		case slices.ContainsFunc(mirrors, func(mirror string) bool { return !mirrorText.MatchString(mirror) }):
			found.refuse(at, "a mirror is not a plain URL; write it like https://mirror.example, without a user or password")
		case len(slices.Compact(slices.Sorted(slices.Values(mirrors)))) < len(mirrors):
			found.refuse(at, "a mirror is listed twice; keep one of the two")
		}
	}
	return found
}

// CheckCluster checks the settings that are the same for all servers.
func CheckCluster(cluster *api.Cluster) []Fault {
	var found faults
	spec := cluster.Spec
	if proxy := spec.EgressProxy; proxy != nil {
		if !proxyHost.MatchString(proxy.HTTPProxy.Host) {
			found.refuse("spec.egressProxy.httpProxy.host", "this is not a host; write it like proxy.example, without a user, password or port")
		}
		if !exclusions.MatchString(proxy.Excludes) {
			found.refuse("spec.egressProxy.excludes", "this is not a list of hosts; write it like .corp.example,192.0.2.0/24")
		}
		if spec.NetworkCIDR == "" && slices.ContainsFunc(spec.Subnets, func(s api.Subnet) bool { return s.CIDR == "" }) {
			found.refuse("spec.egressProxy", "the servers have to reach each other directly, and their range is not known; set spec.networkCIDR")
		}
	}
	checkCloudSettings(&found, cluster)
	checkBackups(&found, cluster)
	checkCertificates(&found, cluster)
	checkStorage(&found, cluster)
	return found
}

// placeholderLogin completes a cloud.conf that is only checked.
const placeholderLogin = "[Global]\nauth-url = https://cloud.example/v3\napplication-credential-id = id\napplication-credential-secret = secret\n"

// checkCloudSettings reads cloud.conf as the cloud controller manager will, and blames each finding on a field.
func checkCloudSettings(found *faults, cluster *api.Cluster) {
	const at = "spec.cloudConfig.openstack"
	own := cluster.Spec.CloudConfig.OpenStack.CloudConf
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if !cloudConfKey.MatchString(name) {
			found.refuse(at+".cloudConf."+name, "this is not a key that can be set; write it like LoadBalancer.internal-lb, in the section LoadBalancer, LoadBalancerClass.NAME, Networking, Route or Metadata")
			return
		}
	}
	text := placeholderLogin + Server{Cluster: cluster}.cloudSettings()
	_, reading := cloudconfig.ReadCloudConf("cloud.conf", []byte(text), func(string) string { return "" })
	lines := strings.Split(text, "\n")
	for _, finding := range reading.Findings {
		key, _, _ := strings.Cut(lines[max(finding.Line-1, 0)], " =")
		field := at
		for name := range own {
			if strings.HasSuffix(name, "."+key) {
				field = at + ".cloudConf." + name
			}
		}
		isApplied := slices.ContainsFunc(reading.Settings, func(s ini.Setting) bool { return s.Line == finding.Line })
		switch {
		case finding.Severity == ini.Note:
		case finding.Severity == ini.Warning && isApplied:
			found.warn(field, "in cloud.conf, %s", finding.Message)
		default:
			found.refuse(field, "in cloud.conf, %s", finding.Message)
		}
	}
}
