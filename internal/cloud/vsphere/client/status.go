package client

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"time"

	"plumb.dev/plumb/internal/engine"
)

// longestRetryAfter, in seconds, keeps one odd header from silencing a vCenter for good.
const longestRetryAfter = 600

// statusError is an HTTP answer that carries no result.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func newStatusError(response *http.Response) *statusError {
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // none, or a date, leaves the wait to the caller
	return &statusError{code: response.StatusCode, retryAfter: time.Duration(min(seconds, longestRetryAfter)) * time.Second}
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
	if err != nil {
		return nil, err
	}
	// SOAP sends a fault as a 500.
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusInternalServerError {
		response.Body.Close()
		return nil, newStatusError(response)
	}
	return inMemory(response)
}

// inMemory reads a whole answer, so that one that is too large is refused before any of it is decoded.
func inMemory(response *http.Response) (*http.Response, error) {
	defer response.Body.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(text))
	return &whole, nil
}
