package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// The types in this file are the table of the components' settings. The schema, the checks, kubeadm's configuration
// and docs/cluster-components.md all follow from each field's type and tags:
//
//   - flag is the command-line flag that gets the value. If fields share a flag, lists are joined, and otherwise the
//     last field counts.
//   - config is the key in the component's configuration file, with dots between levels.
//   - mount says that the value is a path on the server. A pod gets the "file" itself; or its "directory", if the file
//     may refer to others; or, for a "log", its directory to write in.
//   - form says how the value is rewritten on the way.
//
// What these types encode to decides whether a server is outdated. A new field must be left out while it is not set.

// Component has the settings that all of Kubernetes' programs share.
type Component struct {
	// featureGates holds "true" or "false" for each gate.
	FeatureGates map[string]string `json:"featureGates,omitempty" flag:"feature-gates"`

	// logLevel is the verbosity.
	// +kubebuilder:validation:Minimum=0
	LogLevel *int `json:"logLevel,omitempty" flag:"v"`

	// extraArgs are further flags, without their dashes. They override the other
	// fields.
	ExtraArgs map[string]string `json:"extraArgs,omitempty"`
}

// Controller has the settings of a program that works under a Lease.
type Controller struct {
	Component `json:",inline"`

	// leaderElection tunes that Lease.
	LeaderElection LeaderElection `json:"leaderElection,omitempty,omitzero"`
}

// LeaderElection tunes a Lease.
type LeaderElection struct {
	// leaderElect: false does without it.
	LeaderElect *bool `json:"leaderElect,omitempty" flag:"leader-elect"`

	// leaderElectLeaseDuration is how long others wait before they take over.
	LeaseDuration *Duration `json:"leaderElectLeaseDuration,omitempty" flag:"leader-elect-lease-duration"`

	// leaderElectRenewDeadlineDuration is how long the leader tries to renew it.
	RenewDeadline *Duration `json:"leaderElectRenewDeadlineDuration,omitempty" flag:"leader-elect-renew-deadline"`

	// leaderElectRetryPeriod is the time between tries.
	RetryPeriod *Duration `json:"leaderElectRetryPeriod,omitempty" flag:"leader-elect-retry-period"`
}

// Diagnostics has the settings that the three programs of the control plane
// share.
type Diagnostics struct {
	EnableProfiling           *bool `json:"enableProfiling,omitempty" flag:"profiling"`
	EnableContentionProfiling *bool `json:"enableContentionProfiling,omitempty" flag:"contention-profiling"`
	// +kubebuilder:validation:Enum=text;json
	LogFormat string `json:"logFormat,omitempty" flag:"logging-format"`
}

// Endpoints has the settings of a controller's own port, and of its API client.
type Endpoints struct {
	TLSCertFile                   string             `json:"tlsCertFile,omitempty" flag:"tls-cert-file" mount:"file"`
	TLSPrivateKeyFile             string             `json:"tlsPrivateKeyFile,omitempty" flag:"tls-private-key-file" mount:"file"`
	AuthorizationAlwaysAllowPaths []string           `json:"authorizationAlwaysAllowPaths,omitempty" flag:"authorization-always-allow-paths"`
	KubeAPIQPS                    *resource.Quantity `json:"kubeAPIQPS,omitempty" flag:"kube-api-qps"`
	KubeAPIBurst                  *int32             `json:"kubeAPIBurst,omitempty" flag:"kube-api-burst"`
}

// KubeAPIServer has the API server's settings.
type KubeAPIServer struct {
	Component   `json:",inline"`
	Diagnostics `json:",inline"`

	// serviceNodePortRange is what nodePortAccess opens. Omitted, it is
	// 30000-32767.
	ServiceNodePortRange string `json:"serviceNodePortRange,omitempty" flag:"service-node-port-range"`

	// enableAdmissionPlugins are turned on beside NodeRestriction and the defaults.
	EnableAdmissionPlugins []string `json:"enableAdmissionPlugins,omitempty" flag:"enable-admission-plugins"`

	AppendAdmissionPlugins     []string `json:"appendAdmissionPlugins,omitempty" flag:"enable-admission-plugins"`
	AdmissionControl           []string `json:"admissionControl,omitempty" flag:"enable-admission-plugins"`
	DisableAdmissionPlugins    []string `json:"disableAdmissionPlugins,omitempty" flag:"disable-admission-plugins"`
	AdmissionControlConfigFile string   `json:"admissionControlConfigFile,omitempty" flag:"admission-control-config-file" mount:"directory"`

	// anonymousAuth: true lets callers without credentials reach whatever RBAC
	// allows them. Otherwise they reach only /livez, /readyz and /healthz.
	AnonymousAuth *bool `json:"anonymousAuth,omitempty" flag:"anonymous-auth"`

	// oidcIssuerURL turns on logins by OpenID Connect.
	OIDCIssuerURL string `json:"oidcIssuerURL,omitempty" flag:"oidc-issuer-url"`

	OIDCClientID       string   `json:"oidcClientID,omitempty" flag:"oidc-client-id"`
	OIDCUsernameClaim  string   `json:"oidcUsernameClaim,omitempty" flag:"oidc-username-claim"`
	OIDCUsernamePrefix string   `json:"oidcUsernamePrefix,omitempty" flag:"oidc-username-prefix"`
	OIDCGroupsClaim    string   `json:"oidcGroupsClaim,omitempty" flag:"oidc-groups-claim"`
	OIDCGroupsPrefix   string   `json:"oidcGroupsPrefix,omitempty" flag:"oidc-groups-prefix"`
	OIDCRequiredClaim  []string `json:"oidcRequiredClaim,omitempty" flag:"oidc-required-claim" form:"repeated"`
	OIDCCAFile         string   `json:"oidcCAFile,omitempty" flag:"oidc-ca-file" mount:"file"`

	AuthenticationConfigFile             string    `json:"authenticationConfigFile,omitempty" flag:"authentication-config" mount:"directory"`
	AuthenticationTokenWebhookConfigFile string    `json:"authenticationTokenWebhookConfigFile,omitempty" flag:"authentication-token-webhook-config-file" mount:"directory"`
	AuthenticationTokenWebhookCacheTTL   *Duration `json:"authenticationTokenWebhookCacheTtl,omitempty" flag:"authentication-token-webhook-cache-ttl"`
	TokenAuthFile                        string    `json:"tokenAuthFile,omitempty" flag:"token-auth-file" mount:"file"`
	EnableBootstrapTokenAuth             *bool     `json:"enableBootstrapTokenAuth,omitempty" flag:"enable-bootstrap-token-auth"`
	ServiceAccountIssuer                 string    `json:"serviceAccountIssuer,omitempty" flag:"service-account-issuer"`
	ServiceAccountJWKSURI                string    `json:"serviceAccountJWKSURI,omitempty" flag:"service-account-jwks-uri"`
	APIAudiences                         []string  `json:"apiAudiences,omitempty" flag:"api-audiences"`
	RequestHeaderUsernameHeaders         []string  `json:"requestheaderUsernameHeaders,omitempty" flag:"requestheader-username-headers"`
	RequestHeaderGroupHeaders            []string  `json:"requestheaderGroupHeaders,omitempty" flag:"requestheader-group-headers"`
	RequestHeaderExtraHeaderPrefixes     []string  `json:"requestheaderExtraHeaderPrefixes,omitempty" flag:"requestheader-extra-headers-prefix"`
	RequestHeaderAllowedNames            []string  `json:"requestheaderAllowedNames,omitempty" flag:"requestheader-allowed-names"`

	// authorizationMode must include Node and RBAC.
	AuthorizationMode string `json:"authorizationMode,omitempty" flag:"authorization-mode"`

	AuthorizationWebhookConfigFile           string    `json:"authorizationWebhookConfigFile,omitempty" flag:"authorization-webhook-config-file" mount:"directory"`
	AuthorizationWebhookCacheAuthorizedTTL   *Duration `json:"authorizationWebhookCacheAuthorizedTtl,omitempty" flag:"authorization-webhook-cache-authorized-ttl"`
	AuthorizationWebhookCacheUnauthorizedTTL *Duration `json:"authorizationWebhookCacheUnauthorizedTtl,omitempty" flag:"authorization-webhook-cache-unauthorized-ttl"`

	ExperimentalEncryptionProviderConfig string `json:"experimentalEncryptionProviderConfig,omitempty" flag:"encryption-provider-config" mount:"directory"`
	// encryptionProviderConfig takes the place of what encryptionConfig sets up.
	EncryptionProviderConfig string `json:"encryptionProviderConfig,omitempty" flag:"encryption-provider-config" mount:"directory"`

	AuditPolicyFile    string `json:"auditPolicyFile,omitempty" flag:"audit-policy-file" mount:"file"`
	AuditLogPath       string `json:"auditLogPath,omitempty" flag:"audit-log-path" mount:"log"`
	AuditLogMaxAge     *int32 `json:"auditLogMaxAge,omitempty" flag:"audit-log-maxage"`
	AuditLogMaxBackups *int32 `json:"auditLogMaxBackups,omitempty" flag:"audit-log-maxbackup"`
	AuditLogMaxSize    *int32 `json:"auditLogMaxSize,omitempty" flag:"audit-log-maxsize"`
	// +kubebuilder:validation:Enum=json;legacy
	AuditLogFormat string `json:"auditLogFormat,omitempty" flag:"audit-log-format"`

	AuditWebhookConfigFile          string             `json:"auditWebhookConfigFile,omitempty" flag:"audit-webhook-config-file" mount:"directory"`
	AuditWebhookInitialBackoff      *Duration          `json:"auditWebhookInitialBackoff,omitempty" flag:"audit-webhook-initial-backoff"`
	AuditWebhookBatchBufferSize     *int32             `json:"auditWebhookBatchBufferSize,omitempty" flag:"audit-webhook-batch-buffer-size"`
	AuditWebhookBatchMaxSize        *int32             `json:"auditWebhookBatchMaxSize,omitempty" flag:"audit-webhook-batch-max-size"`
	AuditWebhookBatchMaxWait        *Duration          `json:"auditWebhookBatchMaxWait,omitempty" flag:"audit-webhook-batch-max-wait"`
	AuditWebhookBatchThrottleBurst  *int32             `json:"auditWebhookBatchThrottleBurst,omitempty" flag:"audit-webhook-batch-throttle-burst"`
	AuditWebhookBatchThrottleEnable *bool              `json:"auditWebhookBatchThrottleEnable,omitempty" flag:"audit-webhook-batch-throttle-enable"`
	AuditWebhookBatchThrottleQPS    *resource.Quantity `json:"auditWebhookBatchThrottleQps,omitempty" flag:"audit-webhook-batch-throttle-qps"`
	// +kubebuilder:validation:Enum=batch;blocking;blocking-strict
	AuditWebhookMode string `json:"auditWebhookMode,omitempty" flag:"audit-webhook-mode"`

	TLSCipherSuites                   []string `json:"tlsCipherSuites,omitempty" flag:"tls-cipher-suites"`
	CORSAllowedOrigins                []string `json:"corsAllowedOrigins,omitempty" flag:"cors-allowed-origins"`
	StrictTransportSecurityDirectives []string `json:"strictTransportSecurityDirectives,omitempty" flag:"strict-transport-security-directives"`
	// +kubebuilder:validation:Enum=VersionTLS10;VersionTLS11;VersionTLS12;VersionTLS13
	TLSMinVersion string `json:"tlsMinVersion,omitempty" flag:"tls-min-version"`

	RuntimeConfig                       map[string]string `json:"runtimeConfig,omitempty" flag:"runtime-config"`
	EnableAggregatorRouting             *bool             `json:"enableAggregatorRouting,omitempty" flag:"enable-aggregator-routing"`
	KubeletPreferredAddressTypes        []string          `json:"kubeletPreferredAddressTypes,omitempty" flag:"kubelet-preferred-address-types"`
	GoawayChance                        string            `json:"goawayChance,omitempty" flag:"goaway-chance"`
	MaxRequestsInflight                 *int32            `json:"maxRequestsInflight,omitempty" flag:"max-requests-inflight"`
	MaxMutatingRequestsInflight         *int32            `json:"maxMutatingRequestsInflight,omitempty" flag:"max-mutating-requests-inflight"`
	HTTP2MaxStreamsPerConnection        *int32            `json:"http2MaxStreamsPerConnection,omitempty" flag:"http2-max-streams-per-connection"`
	RequestTimeout                      *Duration         `json:"requestTimeout,omitempty" flag:"request-timeout"`
	MinRequestTimeout                   *int32            `json:"minRequestTimeout,omitempty" flag:"min-request-timeout"`
	StorageInitializationTimeout        *Duration         `json:"storageInitializationTimeout,omitempty" flag:"storage-initialization-timeout"`
	CompactionInterval                  *Duration         `json:"compactionInterval,omitempty" flag:"etcd-compaction-interval"`
	WatchCache                          *bool             `json:"watchCache,omitempty" flag:"watch-cache"`
	WatchCacheSizes                     []string          `json:"watchCacheSizes,omitempty" flag:"watch-cache-sizes"`
	DeleteCollectionWorkers             *int32            `json:"deleteCollectionWorkers,omitempty" flag:"delete-collection-workers"`
	EventTTL                            *Duration         `json:"eventTTL,omitempty" flag:"event-ttl"`
	DefaultNotReadyTolerationSeconds    *int64            `json:"defaultNotReadyTolerationSeconds,omitempty" flag:"default-not-ready-toleration-seconds"`
	DefaultUnreachableTolerationSeconds *int64            `json:"defaultUnreachableTolerationSeconds,omitempty" flag:"default-unreachable-toleration-seconds"`
}

// KubeControllerManager has the controller manager's settings.
type KubeControllerManager struct {
	Controller  `json:",inline"`
	Diagnostics `json:",inline"`
	Endpoints   `json:",inline"`

	// nodeMonitorGracePeriod is how long a silent Node still counts as ready.
	NodeMonitorGracePeriod *Duration `json:"nodeMonitorGracePeriod,omitempty" flag:"node-monitor-grace-period"`

	TLSCipherSuites []string `json:"tlsCipherSuites,omitempty" flag:"tls-cipher-suites"`
	// +kubebuilder:validation:Enum=VersionTLS10;VersionTLS11;VersionTLS12;VersionTLS13
	TLSMinVersion string `json:"tlsMinVersion,omitempty" flag:"tls-min-version"`

	ExperimentalClusterSigningDuration *Duration `json:"experimentalClusterSigningDuration,omitempty" flag:"cluster-signing-duration"`
	ClusterSigningDuration             *Duration `json:"ClusterSigningDuration,omitempty" flag:"cluster-signing-duration"`
	ClusterName                        string    `json:"clusterName,omitempty" flag:"cluster-name"`
	Controllers                        []string  `json:"controllers,omitempty" flag:"controllers"`
	AllocateNodeCIDRs                  *bool     `json:"allocateNodeCIDRs,omitempty" flag:"allocate-node-cidrs"`
	NodeCIDRMaskSize                   *int32    `json:"nodeCIDRMaskSize,omitempty" flag:"node-cidr-mask-size"`
	NodeMonitorPeriod                  *Duration `json:"nodeMonitorPeriod,omitempty" flag:"node-monitor-period"`
	AttachDetachReconcileSyncPeriod    *Duration `json:"attachDetachReconcileSyncPeriod,omitempty" flag:"attach-detach-reconcile-sync-period"`
	DisableAttachDetachReconcileSync   *bool     `json:"disableAttachDetachReconcileSync,omitempty" flag:"disable-attach-detach-reconcile-sync"`
	TerminatedPodGCThreshold           *int32    `json:"terminatedPodGCThreshold,omitempty" flag:"terminated-pod-gc-threshold"`
	MinResyncPeriod                    *Duration `json:"minResyncPeriod,omitempty" flag:"min-resync-period"`
	EndpointUpdatesBatchPeriod         *Duration `json:"endpointUpdatesBatchPeriod,omitempty" flag:"endpoint-updates-batch-period"`
	EndpointSliceUpdatesBatchPeriod    *Duration `json:"endpointSliceUpdatesBatchPeriod,omitempty" flag:"endpointslice-updates-batch-period"`

	HorizontalPodAutoscalerSyncPeriod              *Duration          `json:"horizontalPodAutoscalerSyncPeriod,omitempty" flag:"horizontal-pod-autoscaler-sync-period"`
	HorizontalPodAutoscalerDownscaleStabilization  *Duration          `json:"horizontalPodAutoscalerDownscaleStabilization,omitempty" flag:"horizontal-pod-autoscaler-downscale-stabilization"`
	HorizontalPodAutoscalerInitialReadinessDelay   *Duration          `json:"horizontalPodAutoscalerInitialReadinessDelay,omitempty" flag:"horizontal-pod-autoscaler-initial-readiness-delay"`
	HorizontalPodAutoscalerCPUInitializationPeriod *Duration          `json:"horizontalPodAutoscalerCpuInitializationPeriod,omitempty" flag:"horizontal-pod-autoscaler-cpu-initialization-period"`
	HorizontalPodAutoscalerTolerance               *resource.Quantity `json:"horizontalPodAutoscalerTolerance,omitempty" flag:"horizontal-pod-autoscaler-tolerance"`

	ConcurrentDeploymentSyncs              *int32 `json:"concurrentDeploymentSyncs,omitempty" flag:"concurrent-deployment-syncs"`
	ConcurrentEndpointSyncs                *int32 `json:"concurrentEndpointSyncs,omitempty" flag:"concurrent-endpoint-syncs"`
	ConcurrentNamespaceSyncs               *int32 `json:"concurrentNamespaceSyncs,omitempty" flag:"concurrent-namespace-syncs"`
	ConcurrentReplicasetSyncs              *int32 `json:"concurrentReplicasetSyncs,omitempty" flag:"concurrent-replicaset-syncs"`
	ConcurrentResourceQuotaSyncs           *int32 `json:"concurrentResourceQuotaSyncs,omitempty" flag:"concurrent-resource-quota-syncs"`
	ConcurrentServiceaccountTokenSyncs     *int32 `json:"concurrentServiceaccountTokenSyncs,omitempty" flag:"concurrent-serviceaccount-token-syncs"`
	ConcurrentRCSyncs                      *int32 `json:"concurrentRcSyncs,omitempty" flag:"concurrent-rc-syncs"`
	ConcurrentJobSyncs                     *int32 `json:"concurrentJobSyncs,omitempty" flag:"concurrent-job-syncs"`
	ConcurrentHorizontalPodAutoscalerSyncs *int32 `json:"concurrentHorizontalPodAustoscalerSyncs,omitempty" flag:"concurrent-horizontal-pod-autoscaler-syncs"`
}

// KubeScheduler has the scheduler's settings.
type KubeScheduler struct {
	QPS   *resource.Quantity `json:"qps,omitempty" flag:"kube-api-qps"`
	Burst *int32             `json:"burst,omitempty" flag:"kube-api-burst"`

	Controller  `json:",inline"`
	Diagnostics `json:",inline"`
	Endpoints   `json:",inline"`
}

// KubeProxy has kube-proxy's settings.
type KubeProxy struct {
	// enabled: false leaves it out. That takes the network cilium or cni.
	Enabled *bool `json:"enabled,omitempty"`

	// proxyMode is how it forwards. Omitted, it is iptables.
	// +kubebuilder:validation:Enum=iptables;ipvs;nftables
	ProxyMode string `json:"proxyMode,omitempty" config:"mode"`

	FeatureGates        map[string]string `json:"featureGates,omitempty" config:"featureGates" form:"booleans"`
	LogLevel            *int32            `json:"logLevel,omitempty" config:"logging.verbosity"`
	ClusterCIDR         string            `json:"clusterCIDR,omitempty" config:"clusterCIDR"`
	BindAddress         string            `json:"bindAddress,omitempty" config:"bindAddress"`
	MetricsBindAddress  string            `json:"metricsBindAddress,omitempty" config:"metricsBindAddress"`
	IPVSExcludeCIDRs    []string          `json:"ipvsExcludeCidrs,omitempty" config:"ipvs.excludeCIDRs"`
	IPVSMinSyncPeriod   *Duration         `json:"ipvsMinSyncPeriod,omitempty" config:"ipvs.minSyncPeriod"`
	IPVSScheduler       string            `json:"ipvsScheduler,omitempty" config:"ipvs.scheduler"`
	IPVSSyncPeriod      *Duration         `json:"ipvsSyncPeriod,omitempty" config:"ipvs.syncPeriod"`
	ConntrackMaxPerCore *int32            `json:"conntrackMaxPerCore,omitempty" config:"conntrack.maxPerCore"`
	ConntrackMin        *int32            `json:"conntrackMin,omitempty" config:"conntrack.min"`
}

// Kubelet has the kubelet's settings.
type Kubelet struct {
	Component `json:",inline"`

	// nodeLabels are given to each Node, under those of its group.
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`

	// taints are given to each Node, beside those of its group.
	Taints []string `json:"taints,omitempty"`

	// maxPods is the most pods on a Node.
	// +kubebuilder:validation:Minimum=1
	MaxPods *int32 `json:"maxPods,omitempty" config:"maxPods"`

	// kubeReserved is kept from pods for Kubernetes, by resource.
	KubeReserved map[string]string `json:"kubeReserved,omitempty" config:"kubeReserved"`

	// systemReserved is kept from pods for the system, by resource.
	SystemReserved map[string]string `json:"systemReserved,omitempty" config:"systemReserved"`

	// evictionHard is written like memory.available<100Mi,nodefs.available<10%.
	EvictionHard string `json:"evictionHard,omitempty" config:"evictionHard" form:"thresholds"`

	// cpuManagerPolicy says whether pods get processors of their own.
	// +kubebuilder:validation:Enum=none;static
	CPUManagerPolicy string `json:"cpuManagerPolicy,omitempty" config:"cpuManagerPolicy"`

	// anonymousAuth lets callers without credentials in. Omitted, it is false.
	AnonymousAuth *bool `json:"anonymousAuth,omitempty" config:"authentication.anonymous.enabled"`

	AuthenticationTokenWebhook         *bool     `json:"authenticationTokenWebhook,omitempty" config:"authentication.webhook.enabled"`
	AuthenticationTokenWebhookCacheTTL *Duration `json:"authenticationTokenWebhookCacheTtl,omitempty" config:"authentication.webhook.cacheTTL"`
	// +kubebuilder:validation:Enum=Webhook;AlwaysAllow
	AuthorizationMode string `json:"authorizationMode,omitempty" config:"authorization.mode"`

	TLSCertFile       string   `json:"tlsCertFile,omitempty" config:"tlsCertFile" mount:"file"`
	TLSPrivateKeyFile string   `json:"tlsPrivateKeyFile,omitempty" config:"tlsPrivateKeyFile" mount:"file"`
	TLSCipherSuites   []string `json:"tlsCipherSuites,omitempty" config:"tlsCipherSuites"`
	// +kubebuilder:validation:Enum=VersionTLS10;VersionTLS11;VersionTLS12;VersionTLS13
	TLSMinVersion string `json:"tlsMinVersion,omitempty" config:"tlsMinVersion"`

	// protectKernelDefaults: true also sets the kernel parameters that the
	// kubelet then insists on.
	ProtectKernelDefaults *bool `json:"protectKernelDefaults,omitempty" config:"protectKernelDefaults"`

	RotateCertificates               *bool     `json:"rotateCertificates,omitempty" config:"rotateCertificates"`
	ReadOnlyPort                     *int32    `json:"readOnlyPort,omitempty" config:"readOnlyPort"`
	EnableDebuggingHandlers          *bool     `json:"enableDebuggingHandlers,omitempty" config:"enableDebuggingHandlers"`
	StreamingConnectionIdleTimeout   *Duration `json:"streamingConnectionIdleTimeout,omitempty" config:"streamingConnectionIdleTimeout"`
	SeccompDefault                   *bool     `json:"seccompDefault,omitempty" config:"seccompDefault"`
	ExperimentalAllowedUnsafeSysctls []string  `json:"experimentalAllowedUnsafeSysctls,omitempty" config:"allowedUnsafeSysctls"`
	AllowedUnsafeSysctls             []string  `json:"allowedUnsafeSysctls,omitempty" config:"allowedUnsafeSysctls"`
	PodPidsLimit                     *int64    `json:"podPidsLimit,omitempty" config:"podPidsLimit"`

	EvictionSoft                          string    `json:"evictionSoft,omitempty" config:"evictionSoft" form:"thresholds"`
	EvictionSoftGracePeriod               string    `json:"evictionSoftGracePeriod,omitempty" config:"evictionSoftGracePeriod" form:"pairs"`
	EvictionMinimumReclaim                string    `json:"evictionMinimumReclaim,omitempty" config:"evictionMinimumReclaim" form:"pairs"`
	EvictionPressureTransitionPeriod      *Duration `json:"evictionPressureTransitionPeriod,omitempty" config:"evictionPressureTransitionPeriod"`
	EvictionMaxPodGracePeriod             *int32    `json:"evictionMaxPodGracePeriod,omitempty" config:"evictionMaxPodGracePeriod"`
	KernelMemcgNotification               *bool     `json:"kernelMemcgNotification,omitempty" config:"kernelMemcgNotification"`
	EnforceNodeAllocatable                string    `json:"enforceNodeAllocatable,omitempty" config:"enforceNodeAllocatable" form:"list"`
	ExperimentalAllocatableIgnoreEviction *bool     `json:"experimentalAllocatableIgnoreEviction,omitempty" flag:"experimental-allocatable-ignore-eviction"`

	CgroupRoot           string    `json:"cgroupRoot,omitempty" config:"cgroupRoot"`
	KubeletCgroups       string    `json:"kubeletCgroups,omitempty" config:"kubeletCgroups"`
	SystemCgroups        string    `json:"systemCgroups,omitempty" config:"systemCgroups"`
	RuntimeCgroups       string    `json:"runtimeCgroups,omitempty" flag:"runtime-cgroups"`
	KubeReservedCgroup   string    `json:"kubeReservedCgroup,omitempty" config:"kubeReservedCgroup"`
	SystemReservedCgroup string    `json:"systemReservedCgroup,omitempty" config:"systemReservedCgroup"`
	CPUCFSQuota          *bool     `json:"cpuCFSQuota,omitempty" config:"cpuCFSQuota"`
	CPUCFSQuotaPeriod    *Duration `json:"cpuCFSQuotaPeriod,omitempty" config:"cpuCFSQuotaPeriod"`
	FailSwapOn           *bool     `json:"failSwapOn,omitempty" config:"failSwapOn"`
	// +kubebuilder:validation:Enum=NoSwap;LimitedSwap
	MemorySwapBehavior string `json:"memorySwapBehavior,omitempty" config:"memorySwap.swapBehavior"`
	// +kubebuilder:validation:Enum=none;best-effort;restricted;single-numa-node
	TopologyManagerPolicy string `json:"topologyManagerPolicy,omitempty" config:"topologyManagerPolicy"`

	SerializeImagePulls         *bool     `json:"serializeImagePulls,omitempty" config:"serializeImagePulls"`
	MaxParallelImagePulls       *int32    `json:"maxParallelImagePulls,omitempty" config:"maxParallelImagePulls"`
	RegistryPullQPS             *int32    `json:"registryPullQPS,omitempty" config:"registryPullQPS"`
	RegistryBurst               *int32    `json:"registryBurst,omitempty" config:"registryBurst"`
	ImageMinimumGCAge           *Duration `json:"imageMinimumGCAge,omitempty" config:"imageMinimumGCAge"`
	ImageMaximumGCAge           *Duration `json:"imageMaximumGCAge,omitempty" config:"imageMaximumGCAge"`
	ImageGCHighThresholdPercent *int32    `json:"imageGCHighThresholdPercent,omitempty" config:"imageGCHighThresholdPercent"`
	ImageGCLowThresholdPercent  *int32    `json:"imageGCLowThresholdPercent,omitempty" config:"imageGCLowThresholdPercent"`

	ClusterDomain string  `json:"clusterDomain,omitempty" config:"clusterDomain"`
	ClusterDNS    string  `json:"clusterDNS,omitempty" config:"clusterDNS" form:"list"`
	ResolvConf    *string `json:"resolvConf,omitempty" config:"resolvConf"`
	PodCIDR       string  `json:"podCIDR,omitempty" config:"podCIDR"`
	// +kubebuilder:validation:Enum=promiscuous-bridge;hairpin-veth;none
	HairpinMode string `json:"hairpinMode,omitempty" config:"hairpinMode"`

	NodeStatusUpdateFrequency                 *Duration `json:"nodeStatusUpdateFrequency,omitempty" config:"nodeStatusUpdateFrequency"`
	NodeStatusReportFrequency                 *Duration `json:"nodeStatusReportFrequency,omitempty" config:"nodeStatusReportFrequency"`
	NodeLeaseDurationSeconds                  *int32    `json:"nodeLeaseDurationSeconds,omitempty" config:"nodeLeaseDurationSeconds"`
	KubeAPIQPS                                *int32    `json:"kubeAPIQPS,omitempty" config:"kubeAPIQPS"`
	EventQPS                                  *int32    `json:"eventQPS,omitempty" config:"eventRecordQPS"`
	EventRecordQPS                            *int32    `json:"eventRecordQPS,omitempty" config:"eventRecordQPS"`
	EventBurst                                *int32    `json:"eventBurst,omitempty" config:"eventBurst"`
	RuntimeRequestTimeout                     *Duration `json:"runtimeRequestTimeout,omitempty" config:"runtimeRequestTimeout"`
	VolumeStatsAggPeriod                      *Duration `json:"volumeStatsAggPeriod,omitempty" config:"volumeStatsAggPeriod"`
	HousekeepingInterval                      *Duration `json:"housekeepingInterval,omitempty" flag:"housekeeping-interval"`
	ShutdownGracePeriod                       *Duration `json:"shutdownGracePeriod,omitempty" config:"shutdownGracePeriod"`
	ShutdownGracePeriodCriticalPods           *Duration `json:"shutdownGracePeriodCriticalPods,omitempty" config:"shutdownGracePeriodCriticalPods"`
	CrashLoopBackOffMaxContainerRestartPeriod *Duration `json:"crashLoopBackOffMaxContainerRestartPeriod,omitempty" config:"crashLoopBackOff.maxContainerRestartPeriod"`
	RootDir                                   string    `json:"rootDir,omitempty" flag:"root-dir"`
	VolumePluginDirectory                     string    `json:"volumePluginDirectory,omitempty" config:"volumePluginDir"`
	ContainerLogMaxSize                       string    `json:"containerLogMaxSize,omitempty" config:"containerLogMaxSize"`
	ContainerLogMaxFiles                      *int32    `json:"containerLogMaxFiles,omitempty" config:"containerLogMaxFiles"`
	// +kubebuilder:validation:Enum=text;json
	LogFormat string `json:"logFormat,omitempty" config:"logging.format"`
}
