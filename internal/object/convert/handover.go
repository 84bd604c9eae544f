package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
)

const firstSteps = `
# The handover, with this output saved as plumb.yaml and PLUMB_OWNER set.
# Keep to the order: an object that is deleted while ORC runs takes its resource with it.

# 1. Preview, while ORC still runs. Neither way writes to the cloud. Nothing should be replaced or deleted.
plumb plan -f plumb.yaml
# Or in the cluster, with Plumb's CRDs installed and its operator not yet started:
kubectl apply -f plumb.yaml
plumb-controller operator --owner "$PLUMB_OWNER" --dry-run --once

# 2. Stop ORC, which would undo Plumb's marks. First suspend whatever would start it again, such as Flux or Argo CD.
kubectl -n orc-system scale deployment orc-controller-manager --replicas=0
kubectl -n orc-system wait pod --all --for=delete --timeout=2m

# 3. Take over.
plumb apply -f plumb.yaml
# Or start Plumb's operator, and then:
kubectl wait plumb --all -A --for=condition=Ready --timeout=10m
`

const (
	dropFinalizers = `{"metadata":{"finalizers":null}}`
	// detach is a second guard, in case ORC is started between the patch and the delete.
	detach = `{"metadata":{"finalizers":null},"spec":{"managedOptions":{"onDelete":"detach"}}}`
)

// handover returns the steps from ORC to Plumb for these objects.
func handover(old []orcObject) string {
	patches, deletes, guards := batches{}, batches{}, batches{}
	for _, o := range withInterfaces(old) {
		resource, patch := strings.ToLower(o.kind)+"s."+orcGroup, dropFinalizers
		if o.managed && o.kind != kind.RouterInterface {
			patch = detach
		}
		patches.add(kubectl(o.namespace, "patch", resource), quoted(o.name), fmt.Sprintf(" --type merge -p '%s'", patch), " ")
		deletes.add(kubectl(o.namespace, "delete", resource), quoted(o.name), "", " ")
		if o.secret != "" {
			head := kubectl(o.namespace, "patch", "secret") + quoted(o.secret) + ` -p '{"metadata":{"$deleteFromPrimitiveList/finalizers":[`
			guards.add(head, fmt.Sprintf(`"%s/%s"`, orcGroup, strings.ToLower(o.kind)), "]}}'", ",")
		}
	}
	steps := firstSteps + `
# 4. With ORC still stopped, remove its objects. Without their finalizers they are deleted at once and the cloud is not changed.
#    That is the only way for a RouterInterface, which cannot be detached.
` + patches.String() + deletes.String()
	if len(guards) > 0 {
		steps += "\n# 5. Remove ORC's finalizers from the credentials, unless other objects of ORC's still use them.\n" + guards.String()
	}
	return steps
}

// withInterfaces adds the objects that ORC creates for subnets, which no manifest declares.
func withInterfaces(old []orcObject) []orcObject {
	all := slices.Clone(old)
	for _, o := range old {
		if o.routed {
			all = append(all, orcObject{kind: kind.RouterInterface, namespace: o.namespace, name: o.name + "-subnet"})
		}
	}
	return all
}

func kubectl(namespace, verb, resource string) string {
	if namespace == "" {
		return fmt.Sprintf("kubectl %s %s ", verb, resource)
	}
	return fmt.Sprintf("kubectl -n %s %s %s ", quoted(namespace), verb, resource)
}

var plainWord = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)

// quoted makes one word for a shell, since these lines are pasted into one.
func quoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// batches joins the commands that differ only in one word.
type batches map[batch][]string

type batch struct{ head, tail, separator string }

func (b batches) add(head, word, tail, separator string) {
	key := batch{head, tail, separator}
	b[key] = append(b[key], word)
}

func (b batches) String() string {
	var lines []string
	for key, words := range b {
		words = slices.Compact(slices.Sorted(slices.Values(words)))
		lines = append(lines, key.head+strings.Join(words, key.separator)+key.tail+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
