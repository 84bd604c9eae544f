package client

import (
	"net/http"
	"strconv"
	"time"

	"plumb.dev/plumb/internal/engine"
)

// statusError is an HTTP answer that carries no result.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func newStatusError(response *http.Response) *statusError {
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // none, or a date, leaves the pace to the caller
	return &statusError{code: response.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
}

func (e *statusError) Error() string { return strconv.Itoa(e.code) + " " + http.StatusText(e.code) }

func classOfStatus(code int) engine.Class {
	switch code {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden:
		return engine.Refused
	}
	return engine.Transient
}

// soapStatuses keeps the status code that govmomi would turn into text, and lets no redirect be followed.
type soapStatuses struct{ next http.RoundTripper }

func (t soapStatuses) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusOK || response.StatusCode == http.StatusInternalServerError {
		return response, err // SOAP sends a fault as a 500
	}
	response.Body.Close()
	return nil, newStatusError(response)
}
