package vcenter

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"
)

const tagsFile = "tags.json"

// tagRecord is what lasts of the REST API's state.
type tagRecord struct {
	Categories map[string]*tags.Category                 `json:"categories"`
	Tags       map[string]*tags.Tag                      `json:"tags"`
	Attached   map[string][]types.ManagedObjectReference `json:"attached"`
}

// tagging is the part of the REST simulator that the SOAP one uses too.
type tagging interface {
	AttachedObjects(tag string) ([]types.ManagedObjectReference, types.BaseMethodFault)
	AttachTag(object types.ManagedObjectReference, tag string) types.BaseMethodFault
}

// restField reaches an exported field of the REST simulator, whose type is not exported.
func (l *lab) restField(name string) reflect.Value {
	return reflect.ValueOf(l.rest).Elem().FieldByName(name)
}

// serveREST takes no turn but for tags, since some of the REST simulator's calls are SOAP clients themselves.
func (s *Server) serveREST(w http.ResponseWriter, r *http.Request) {
	if !strings.Contains(r.URL.Path, "/tagging/") {
		s.service.ServeMux.ServeHTTP(w, r)
		return
	}
	served := s.do(func() {
		s.service.ServeMux.ServeHTTP(w, r)
		if r.Method != http.MethodGet && !s.store.isTemporary() {
			s.broken = errors.Join(s.broken, s.saveTags())
		}
	})
	if !served {
		http.Error(w, "the sandbox has stopped", http.StatusServiceUnavailable)
	}
}

func (l *lab) tagRecord() tagRecord {
	return tagRecord{
		Categories: l.restField("Category").Interface().(map[string]*tags.Category),
		Tags:       l.restField("Tag").Interface().(map[string]*tags.Tag),
		Attached:   map[string][]types.ManagedObjectReference{},
	}
}

func (s *Server) saveTags() error {
	r := s.tagRecord()
	for id := range r.Tags {
		r.Attached[id], _ = s.rest.(tagging).AttachedObjects(id) // fails only for an unknown tag
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return s.store.write(tagsFile, text)
}

func (s *Server) loadTags() error {
	r := s.tagRecord()
	text, err := s.store.read(tagsFile)
	if text != nil {
		err = json.Unmarshal(text, &r) // into the simulator's own maps
	}
	associations := s.restField("Association")
	for id := range r.Tags {
		associations.SetMapIndex(reflect.ValueOf(id), reflect.MakeMap(associations.Type().Elem()))
		for _, ref := range r.Attached[id] {
			if s.registry.Get(ref) != nil {
				s.rest.(tagging).AttachTag(ref, id)
			}
		}
	}
	return s.store.unreadable(tagsFile, err)
}

// RESTSessions counts the live sessions of the REST API.
func (s *Server) RESTSessions() (n int) {
	s.withRESTSessions(func(sessions map[string]*rest.Session) {
		for _, session := range sessions {
			if session.User != AdminUser {
				n++
			}
		}
	})
	return n
}

func (s *Server) expireRESTSessions() {
	s.withRESTSessions(func(sessions map[string]*rest.Session) {
		maps.DeleteFunc(sessions, func(_ string, session *rest.Session) bool { return session.User != AdminUser })
	})
}

func (l *lab) withRESTSessions(f func(map[string]*rest.Session)) {
	l.rest.(sync.Locker).Lock()
	defer l.rest.(sync.Locker).Unlock()
	f(l.restField("Session").Interface().(map[string]*rest.Session))
}
