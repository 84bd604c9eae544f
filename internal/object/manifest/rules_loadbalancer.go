package manifest

import (
	"fmt"
	"slices"
)

func balancerPlace(balancer *node) []breach {
	return balancer.breaks(!slices.ContainsFunc([]string{"subnetRef", "networkRef", "portRef"}, balancer.has), "")
}

func listenersClash(listeners *node) (found []breach) {
	type socket struct {
		port      int
		udp, sctp bool
	}
	taken := map[socket]bool{}
	for _, listener := range listeners.items {
		port, valid := listener.get("port").integer()
		at := socket{port, listener.spelled("protocol") == "UDP", listener.spelled("protocol") == "SCTP"}
		if valid && taken[at] {
			found = append(found, breach{listener.line, fmt.Sprintf("%d is taken", port)})
		}
		taken[at] = valid
	}
	return found
}

func headersProtocol(listener *node) []breach {
	headers, protocol := listener.get("insertHeaders"), listener.spelled("protocol")
	inserts := headers != nil && slices.ContainsFunc(headers.fields, func(f field) bool { return f.value.shape != null })
	return listener.breaks(inserts && protocol != "HTTP" && protocol != "TERMINATED_HTTPS", "insertHeaders")
}

func memberPorts(pool *node) []breach {
	for _, member := range pool.elements("members") {
		if !pool.has("memberPort") && !member.has("port") {
			return []breach{{line: member.line}}
		}
	}
	return nil
}

func monitorHTTP(monitor *node) []breach {
	for _, key := range []string{"httpMethod", "urlPath", "expectedCodes"} {
		if monitor.has(key) {
			return monitor.breaks(monitor.spelled("type") != "HTTP" && monitor.spelled("type") != "HTTPS", key)
		}
	}
	return nil
}
