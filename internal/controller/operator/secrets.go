package operator

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"plumb.dev/plumb/internal/controller/host"
)

// secrets knows every Secret by its metadata, and holds the data of only those that objects name.
type secrets struct {
	reader  client.Reader
	changed func()

	mu       sync.Mutex
	metadata map[types.NamespacedName]client.Object
	// asked holds the Secrets that this sync has asked for, and before those that the last one did.
	asked, before map[types.NamespacedName]*secret
}

// secret is a Secret's content. Its data is nil if there is none to be had, and err says why.
type secret struct {
	resourceVersion, digest string
	data                    map[string][]byte
	err                     error
}

var errNoSecret = errors.New("it does not exist")

func newSecrets(reader client.Reader, changed func()) *secrets {
	return &secrets{reader: reader, changed: changed, metadata: map[types.NamespacedName]client.Object{}}
}

func (s *secrets) onEvent(obj client.Object, gone bool) {
	name := client.ObjectKeyFromObject(obj)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.metadata[name] = obj
	if gone {
		delete(s.metadata, name)
	}
	if s.asked[name] != nil || s.before[name] != nil || hasInUseFinalizer(obj) {
		s.changed()
	}
}

func (s *secrets) beginSync() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before, s.asked = s.asked, map[types.NamespacedName]*secret{}
}

// get asks the API server only for a Secret that has changed. If that fails, what was read before still serves.
func (s *secrets) get(ctx context.Context, name types.NamespacedName) *secret {
	s.mu.Lock()
	metadata, known, last := s.metadata[name], s.asked[name], s.before[name]
	if known == nil {
		s.asked[name] = &secret{err: errNoSecret}
	}
	s.mu.Unlock()

	switch {
	case known != nil:
		return known
	case metadata == nil:
		known = &secret{err: errNoSecret}
	case last != nil && last.resourceVersion == metadata.GetResourceVersion():
		known = last
	default:
		known = s.read(ctx, name, last)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked[name] = known
	return known
}

func (s *secrets) read(ctx context.Context, name types.NamespacedName, last *secret) *secret {
	ctx, cancel := context.WithTimeout(ctx, host.APITimeout)
	defer cancel()
	var whole corev1.Secret
	switch err := s.reader.Get(ctx, name, &whole); {
	case apierrors.IsNotFound(err):
		return &secret{err: errNoSecret}
	case err != nil && last != nil && last.err == nil:
		return last
	case err != nil:
		return &secret{err: err}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%x", whole.Data))
	return &secret{resourceVersion: whole.ResourceVersion, digest: string(sum[:]), data: whole.Data}
}

func (s *secrets) needsInUseFinalizer(name types.NamespacedName) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.metadata[name] != nil && needsInUseFinalizer(s.metadata[name])
}

func (s *secrets) withWrongFinalizer(inUse map[types.NamespacedName]bool) []client.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	wrong := withWrongFinalizer(s.metadata, inUse)
	for _, obj := range wrong {
		obj.GetObjectKind().SetGroupVersionKind(secretMetadata().GroupVersionKind())
	}
	return wrong
}

// copyOf returns a Secret's metadata, for patching. It is nil if there is no such Secret.
func (s *secrets) copyOf(name types.NamespacedName) client.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.metadata[name] == nil {
		return nil
	}
	obj := s.metadata[name].DeepCopyObject().(client.Object)
	obj.GetObjectKind().SetGroupVersionKind(secretMetadata().GroupVersionKind())
	return obj
}
