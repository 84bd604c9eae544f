package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"strings"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/task"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/engine"
)

const hidden = "(hidden)"

// encoded matches what may be user data or a token, should vCenter quote a request.
var encoded = regexp.MustCompile(`[A-Za-z0-9+/]{64,}={0,2}`)

func failure(class engine.Class, format string, args ...any) *engine.Error {
	return &engine.Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// Explain turns an error of govmomi's, or a task's, into an *engine.Error that is fit to show. Nil stays nil.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*engine.Error](err); ok {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			return &engine.Error{Class: known.Class, RetryAfter: known.RetryAfter, Message: strings.Replace(err.Error(), wrapped.Error(), known.Message, 1)}
		}
		return err
	}
	class, message := engine.Transient, err.Error()
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if raw, text, found := faultOf(cause); found != nil {
			class, message = classOfFault(found), strings.TrimSuffix(message, raw)+describe(found, text)
			break
		}
		if isRESTRefusal(cause) {
			class = engine.Refused
		}
	}
	return &engine.Error{Class: class, Message: encoded.ReplaceAllString(message, hidden)}
}

// faultOf returns the fault that err itself carries, with govmomi's message for it and vCenter's.
func faultOf(err error) (govmomis, vCenters string, found types.BaseMethodFault) {
	carrier, ok := err.(interface{ Fault() types.BaseMethodFault })
	if !ok {
		return "", "", nil
	}
	if soap.IsSoapFault(err) {
		vCenters = soap.ToSoapFault(err).String
	} else if !soap.IsVimFault(err) {
		vCenters = err.Error()
	}
	return err.Error(), vCenters, carrier.Fault()
}

// isRESTRefusal counts a 404 too: it may be a proxy's, so it never proves that something is gone.
func isRESTRefusal(err error) bool {
	return rest.IsStatusError(err, http.StatusUnauthorized) || rest.IsStatusError(err, http.StatusForbidden) ||
		rest.IsStatusError(err, http.StatusNotFound) || strings.HasPrefix(err.Error(), "400 Bad Request")
}

// TaskError explains why a task failed. It is nil for one that has not.
func TaskError(info types.TaskInfo) error {
	if info.State != types.TaskInfoStateError {
		return nil
	}
	if info.Error == nil || info.Error.Fault == nil {
		return failure(engine.Transient, "vCenter's task %s failed, and gives no reason", info.Key)
	}
	return Explain(task.Error{LocalizedMethodFault: info.Error})
}

func classOfFault(f types.BaseMethodFault) engine.Class {
	switch f.(type) {
	case *types.ManagedObjectNotFound:
		return engine.NotFound
	case *types.ConcurrentAccess:
		return engine.Stale
	case *types.NotAuthenticated, *types.RequestCanceled, *types.SystemError, *types.DatabaseError, *types.RuntimeFault,
		*types.MethodFault, *types.InvalidCollectorVersion, types.BaseHostCommunication, types.BaseTimedout:
		return engine.Transient
	case types.BaseTaskInProgress, types.BaseInvalidState, types.BaseResourceInUse, *types.DuplicateName, *types.AlreadyExists,
		*types.FileAlreadyExists, *types.FileLocked, *types.ToolsUnavailable, *types.MethodDisabled:
		return engine.Conflict
	case types.BaseInsufficientResourcesFault, *types.NoDiskSpace, types.BaseNotEnoughLicenses:
		return engine.OverQuota
	}
	return engine.Refused
}

// describe adds to vCenter's text what that tends to leave out: the fault's name, and the details that help to fix it.
func describe(f types.BaseMethodFault, text string) string {
	name := reflect.Indirect(reflect.ValueOf(f)).Type().Name()
	parts := []string{cmp.Or(text, "vCenter reports a fault.")}
	add := func(detail string) {
		if detail != "" && !strings.Contains(strings.Join(parts, " "), detail) {
			parts = append(parts, detail)
		}
	}
	fault.In(f, func(_ types.BaseMethodFault, text string, details []types.LocalizableMessage) bool {
		add(text)
		for _, detail := range details {
			add(detail.Message)
		}
		return false
	})
	switch f := f.(type) {
	case *types.NoPermission:
		if f.PrivilegeId != "" && f.Object != nil {
			add(fmt.Sprintf("The account needs the privilege %s on %s.", f.PrivilegeId, f.Object.Value))
		}
	case *types.InvalidArgument:
		add(f.InvalidProperty)
	}
	return strings.Join(parts, " ") + " (" + name + ")"
}
