package octavia

import "strconv"

// ListenerKey names a listener within its load balancer, by what no two can share: the transport and the port.
func ListenerKey(protocol string, port int) string {
	if protocol != "UDP" && protocol != "SCTP" {
		protocol = "TCP"
	}
	return protocol + " " + strconv.Itoa(port)
}
