package manifest

import (
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/text/yamldoc"
)

func balancerPlace(balancer *yamldoc.Node) []violation {
	return violatedIf(balancer, !slices.ContainsFunc([]string{"subnetRef", "networkRef", "portRef"}, balancer.Has), "")
}

func listenersClash(listeners *yamldoc.Node) (found []violation) {
	type socket struct {
		port      int
		udp, sctp bool
	}
	taken := map[socket]bool{}
	for _, listener := range listeners.Items {
		port, valid := listener.Get("port").Int()
		at := socket{port, listener.TextOf("protocol") == "UDP", listener.TextOf("protocol") == "SCTP"}
		if valid && taken[at] {
			found = append(found, violation{listener.Line, fmt.Sprintf("%d is taken", port)})
		}
		taken[at] = valid
	}
	return found
}

func headersProtocol(listener *yamldoc.Node) []violation {
	headers, protocol := listener.Get("insertHeaders"), listener.TextOf("protocol")
	inserts := slices.ContainsFunc(headers.Entries(), func(f yamldoc.Field) bool { return f.Value.Shape != yamldoc.Null })
	return violatedIf(listener, inserts && protocol != "HTTP" && protocol != "TERMINATED_HTTPS", "insertHeaders")
}

func memberPorts(pool *yamldoc.Node) []violation {
	for _, member := range pool.ItemsOf("members") {
		if !pool.Has("memberPort") && !member.Has("port") {
			return []violation{{line: member.Line}}
		}
	}
	return nil
}

func monitorHTTP(monitor *yamldoc.Node) []violation {
	for _, key := range []string{"httpMethod", "urlPath", "expectedCodes"} {
		if monitor.Has(key) {
			return violatedIf(monitor, monitor.TextOf("type") != "HTTP" && monitor.TextOf("type") != "HTTPS", key)
		}
	}
	return nil
}
