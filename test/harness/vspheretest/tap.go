package vspheretest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"
)

const adminAgent = "vspheretest"

var soapMethod = regexp.MustCompile(`Body(?: [^>]*)?>\s*<(?:\w+:)?(\w+)`)

// A Failure answers a request in place of the vCenter, which is next.
type Failure func(w http.ResponseWriter, r *http.Request, next http.Handler)

// tap counts requests, and fails those that it is told to.
type tap struct {
	mu     sync.Mutex
	calls  map[string]int
	faults []*fault
}

type fault struct {
	method string
	how    Failure
}

func (t *tap) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() == adminAgent {
			next.ServeHTTP(w, r)
			return
		}
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		method := r.Method + " " + r.URL.RequestURI()
		if match := soapMethod.FindSubmatch(body); match != nil {
			method = string(match[1])
		}
		if how := t.count(method); how != nil {
			how(w, r.WithContext(context.WithValue(r.Context(), methodKey{}, method)), next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func (t *tap) count(method string) Failure {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls[method]++
	for _, f := range slices.Backward(t.faults) {
		if strings.HasPrefix(method, f.method) {
			return f.how
		}
	}
	return nil
}

func (t *tap) clearFaults() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.faults = nil
}

// Calls counts the requests since ResetCalls. A SOAP call is keyed by its method, such as "Login", and a REST call by
// its request line, such as "POST /rest/com/vmware/cis/session".
func (v *VCenter) Calls() map[string]int {
	v.tap.mu.Lock()
	defer v.tap.mu.Unlock()
	return maps.Clone(v.tap.calls)
}

// Writes counts those of the Calls that change VMs, clusters or tags.
func (v *VCenter) Writes() map[string]int {
	writes := v.Calls()
	maps.DeleteFunc(writes, func(method string, _ int) bool { return !isWrite(method) })
	return writes
}

func isWrite(method string) bool {
	if verb, path, isREST := strings.Cut(method, " "); isREST {
		return verb != http.MethodGet && !strings.Contains(path, "/session") && !strings.Contains(path, "action=list")
	}
	return strings.HasSuffix(method, "_Task") || strings.HasSuffix(method, "Guest") || method == "CancelTask"
}

type methodKey struct{}

// IsWrite tells a Failure whether its request is one of the Writes.
func IsWrite(r *http.Request) bool { return isWrite(r.Context().Value(methodKey{}).(string)) }

// ResetCalls starts the count afresh.
func (v *VCenter) ResetCalls() {
	v.tap.mu.Lock()
	defer v.tap.mu.Unlock()
	clear(v.tap.calls)
}

// Fail fails the calls whose name begins with method, so "" fails all, until restore. The latest Fail comes first.
func (v *VCenter) Fail(method string, how Failure) (restore func()) {
	f := &fault{method, how}
	v.tap.mu.Lock()
	defer v.tap.mu.Unlock()
	v.tap.faults = append(v.tap.faults, f)
	return func() {
		v.tap.mu.Lock()
		defer v.tap.mu.Unlock()
		v.tap.faults = slices.DeleteFunc(v.tap.faults, func(other *fault) bool { return other == f })
	}
}

// Fault answers with one of vCenter's faults.
func Fault(f types.BaseMethodFault) Failure {
	name := reflect.TypeOf(f).Elem().Name()
	var detail bytes.Buffer
	start := xml.StartElement{Name: xml.Name{Space: "urn:vim25", Local: name + "Fault"}, Attr: []xml.Attr{{Name: xml.Name{Local: "xsi:type"}, Value: name}}}
	if err := xml.NewEncoder(&detail).EncodeElement(f, start); err != nil {
		panic(err)
	}
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprintf(w, `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">`+
			`<e:Body><e:Fault><faultcode>ServerFaultCode</faultcode><faultstring>The call failed.</faultstring><detail>%s</detail></e:Fault></e:Body></e:Envelope>`, &detail)
	}
}

// Status answers as a proxy in front of vCenter would.
func Status(code int) Failure {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, http.StatusText(code), code)
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

// LoseAnswer carries the request out, and drops the connection.
func LoseAnswer(_ http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// IsLongPoll tells a WaitForUpdatesEx that may wait from one that has to answer at once.
func IsLongPoll(r *http.Request) bool {
	body, _ := io.ReadAll(r.Body) // the tap has it in memory
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte("<WaitForUpdatesEx")) && !bytes.Contains(body, []byte("<maxWaitSeconds>0<"))
}
