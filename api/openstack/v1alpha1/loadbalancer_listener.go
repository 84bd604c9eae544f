package v1alpha1

// Listener is one port that a load balancer serves.
// +kubebuilder:validation:XValidation:rule="has(self.defaultTLSContainerRef) == (self.protocol == 'TERMINATED_HTTPS')",message="defaultTLSContainerRef and protocol: TERMINATED_HTTPS go together; set both or neither"
// +kubebuilder:validation:XValidation:rule="!has(self.insertHeaders) || size(self.insertHeaders) == 0 || self.protocol in ['HTTP', 'TERMINATED_HTTPS']",message="insertHeaders needs the protocol HTTP or TERMINATED_HTTPS"
type Listener struct {
	// name is the listener's name in the cloud. Omitted, any name will do.
	Name Text `json:"name,omitempty"`

	// protocol is what clients speak. HTTPS passes TLS through, and
	// TERMINATED_HTTPS ends it. Changing it rebuilds the listener, which drops
	// its connections.
	// +required
	// +kubebuilder:validation:Enum=TCP;UDP;SCTP;HTTP;HTTPS;TERMINATED_HTTPS
	Protocol string `json:"protocol"`

	// port is the port that clients connect to.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int `json:"port"`

	// connectionLimit is the most connections at one time, or -1 for no limit.
	// Omitted, the cloud chooses.
	// +kubebuilder:validation:Minimum=-1
	// +kubebuilder:validation:Maximum=2147483647
	ConnectionLimit *int `json:"connectionLimit,omitempty"`

	// timeoutClientData is how many milliseconds a client may stay silent.
	// Omitted, the cloud chooses.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	TimeoutClientData *int `json:"timeoutClientData,omitempty"`

	// timeoutMemberData is how many milliseconds a member may stay silent.
	// Omitted, the cloud chooses.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	TimeoutMemberData *int `json:"timeoutMemberData,omitempty"`

	// timeoutMemberConnect is how many milliseconds connecting to a member may
	// take. Omitted, the cloud chooses.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	TimeoutMemberConnect *int `json:"timeoutMemberConnect,omitempty"`

	// timeoutTCPInspect is how many milliseconds to wait for more packets to
	// inspect. Omitted, the cloud chooses.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	TimeoutTCPInspect *int `json:"timeoutTCPInspect,omitempty"`

	// allowedCIDRs are the only ranges that clients may come from. Omitted, all
	// may. The ovn provider does not have this.
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	AllowedCIDRs []CIDR `json:"allowedCIDRs,omitempty"`

	// insertHeaders switches on headers that the load balancer adds to HTTP
	// requests, such as X-Forwarded-For: "true".
	// +kubebuilder:validation:MaxProperties=32
	InsertHeaders map[string]string `json:"insertHeaders,omitempty"`

	// defaultTLSContainerRef is the URL of the certificate and key in the cloud's
	// key manager, for TERMINATED_HTTPS.
	DefaultTLSContainerRef Text `json:"defaultTLSContainerRef,omitempty"`

	// tags are all the labels on the listener.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Tags []Name `json:"tags,omitempty"`

	// pool is where the listener's traffic goes. Omitted, it has none.
	Pool *Pool `json:"pool,omitempty"`
}

// Pool is the machines behind a listener.
// +kubebuilder:validation:XValidation:rule="has(self.memberPort) || !has(self.members) || self.members.all(m, has(m.port))",message="set memberPort, or a port on every member"
type Pool struct {
	// name is the pool's name in the cloud. Omitted, any name will do.
	Name Text `json:"name,omitempty"`

	// protocol is what the load balancer speaks to the members. Changing it
	// rebuilds the pool, which drops its connections. Omitted, it is the
	// listener's, or HTTP behind TERMINATED_HTTPS.
	// +kubebuilder:validation:Enum=TCP;UDP;SCTP;HTTP;HTTPS;PROXY;PROXYV2
	Protocol string `json:"protocol,omitempty"`

	// method is how a member is picked for a connection. Omitted, it is
	// ROUND_ROBIN, or with the ovn provider SOURCE_IP_PORT, the only one that it
	// has.
	// +kubebuilder:validation:Enum=ROUND_ROBIN;LEAST_CONNECTIONS;SOURCE_IP;SOURCE_IP_PORT
	Method string `json:"method,omitempty"`

	// sessionPersistence keeps a client with one member, by its address or by a
	// cookie. Omitted, nothing does.
	// +kubebuilder:validation:Enum=SOURCE_IP;HTTP_COOKIE
	SessionPersistence string `json:"sessionPersistence,omitempty"`

	// tags are all the labels on the pool.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Tags []Name `json:"tags,omitempty"`

	// memberPort is the port of every member that names none.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	MemberPort int `json:"memberPort,omitempty"`

	// monitorPort is the port on which the monitor checks members. Omitted, it is
	// the one that they serve on.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	MonitorPort int `json:"monitorPort,omitempty"`

	// memberSubnetRef names the Subnet object of every member that names none.
	// Omitted, members are reached from the load balancer's own subnet.
	MemberSubnetRef Ref `json:"memberSubnetRef,omitempty"`

	// members are all the machines in the pool. Any other is removed.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	Members []Member `json:"members,omitempty"`

	// monitor checks the members, so that only those that answer get traffic.
	// Omitted, they are not checked.
	Monitor *Monitor `json:"monitor,omitempty"`
}

// Member is one machine in a pool.
// +kubebuilder:validation:XValidation:rule="has(self.address) != has(self.portRef)",message="set exactly one of address and portRef"
type Member struct {
	// name is the name that the member is created with. It is not kept so.
	Name Text `json:"name,omitempty"`

	// address is the member's address.
	Address IP `json:"address,omitempty"`

	// portRef names the Port object whose address the member has: the one on the
	// member's subnet, or else the port's first.
	PortRef Ref `json:"portRef,omitempty"`

	// subnetRef names the Subnet object that the member is reached on. Omitted,
	// it is the pool's memberSubnetRef.
	SubnetRef Ref `json:"subnetRef,omitempty"`

	// port is the port that the member serves on. Omitted, it is the pool's
	// memberPort.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int `json:"port,omitempty"`

	// weight is the member's share of new connections, and 0 drains it. Omitted,
	// the cloud chooses.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=256
	Weight *int `json:"weight,omitempty"`
}

// Monitor checks the members of a pool.
// +kubebuilder:validation:XValidation:rule="self.type in ['HTTP', 'HTTPS'] || !(has(self.httpMethod) || has(self.urlPath) || has(self.expectedCodes))",message="httpMethod, urlPath and expectedCodes need the type HTTP or HTTPS"
type Monitor struct {
	// name is the monitor's name in the cloud. Omitted, any name will do.
	Name Text `json:"name,omitempty"`

	// type is the kind of check. The ovn provider has only TCP and UDP-CONNECT.
	// +required
	// +kubebuilder:validation:Enum=TCP;UDP-CONNECT;SCTP;HTTP;HTTPS;TLS-HELLO;PING
	Type string `json:"type"`

	// delay is the number of seconds between two checks.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	Delay int `json:"delay"`

	// timeout is how many seconds a check may take.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	Timeout int `json:"timeout"`

	// maxRetries is how many checks in a row a member must pass to get traffic.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	MaxRetries int `json:"maxRetries"`

	// maxRetriesDown is how many checks in a row a member must fail to lose it.
	// Omitted, the cloud chooses.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	MaxRetriesDown int `json:"maxRetriesDown,omitempty"`

	// httpMethod is the method of an HTTP check. Omitted, it is GET.
	// +kubebuilder:validation:Enum=GET;HEAD;POST;PUT;DELETE;TRACE;OPTIONS;PATCH;CONNECT
	HTTPMethod string `json:"httpMethod,omitempty"`

	// urlPath is the path of an HTTP check. Omitted, it is /.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^/[^ ]*$`
	URLPath string `json:"urlPath,omitempty"`

	// expectedCodes are the answers that pass an HTTP check: one, a list such as
	// "200,202", or a range such as "200-204". Omitted, it is "200".
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[0-9]{3}(-[0-9]{3}|(, ?[0-9]{3})*)$`
	ExpectedCodes string `json:"expectedCodes,omitempty"`
}
