package loadbalancer

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine/mark"
)

// These names are those of the OpenStack cloud provider, which can so take over again.
const (
	namePrefix       = "kube_service_"
	floatingIPPhrase = "Floating IP for Kubernetes external service"
)

// fullName names a Service's load balancer, and is the tag on all that the Service uses.
func (c *Cluster) fullName(s *corev1.Service) string {
	return truncate(namePrefix+c.Name+"_"+s.Namespace+"_"+s.Name, kind.TextRoom)
}

// legacyName is the name that releases before 1.14 gave.
func legacyName(s *corev1.Service) string {
	return truncate("a"+strings.ReplaceAll(string(s.UID), "-", ""), 32)
}

func isServiceName(name string) bool { return strings.HasPrefix(name, namePrefix) }

// namesService reports whether name is the Service's full name, in a cluster of any name.
func (r *recipe) namesService(name string) bool {
	return name == r.name || (isServiceName(name) && strings.HasSuffix(name, "_"+r.service.Namespace+"_"+r.service.Name))
}

// childName keeps the name that a listener, pool or monitor has, apart from the cluster's name in it.
func (r *recipe) childName(existing string) string {
	if at := strings.Index(existing, namePrefix); at >= 0 && r.namesService(existing[at:]) {
		return truncate(existing[:at]+r.name, kind.TextRoom)
	}
	return existing
}

func (r *recipe) newChildName(sort string, position int) string {
	return truncate(fmt.Sprintf("%s_%d_%s", sort, position, r.name), kind.TextRoom)
}

func (r *recipe) groupName() string {
	return truncate(fmt.Sprintf("lb-sg-%s-%s-%s", r.service.UID, r.service.Namespace, r.service.Name), kind.TextRoom)
}

// describe shortens text so that the suffix and the mark fit after it.
func (r *recipe) describe(kindName, text, suffix string) string {
	mark := mark.New(r.Owner, r.key(kindName), r.Root.Key)
	mark.Retain = true
	return truncate(text, kind.DescriptionRoom(mark)-len(suffix)) + suffix
}

func (r *recipe) subject() string { return r.service.Namespace + "/" + r.service.Name }

func truncate(text string, limit int) string {
	if letters := []rune(text); len(letters) > limit {
		return string(letters[:limit])
	}
	return text
}

// recordPrefix begins a tag which says that another tag of a listener or pool came from an annotation.
const recordPrefix = mark.Format + "+"

func reservedTag(tag string) bool { return isServiceName(tag) || strings.HasPrefix(tag, mark.Format) }

func recordOf(tag string) string {
	sum := sha256.Sum256([]byte(tag))
	return fmt.Sprintf("%s%x", recordPrefix, sum[:4])
}

// childTags returns a listener's or pool's tags: the annotated ones, and whichever others someone else put there.
func childTags(existing, annotated []string) []string {
	tags := slices.DeleteFunc(slices.Clone(existing), func(tag string) bool {
		return strings.HasPrefix(tag, recordPrefix) || slices.Contains(existing, recordOf(tag))
	})
	return slices.Compact(kind.SortedText(slices.Concat(tags, annotated, kind.Map(annotated, recordOf))))
}
