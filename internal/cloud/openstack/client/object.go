package client

import (
	"context"
	"net/http"
	"net/url"
)

// ObjectRequest is a call to Swift, whose bodies are not JSON.
type ObjectRequest struct {
	Method, Path string
	Query        url.Values
	Header       map[string]string
	Body         []byte
}

// ObjectReply is Swift's answer. The body of a refusal is left out, since it might quote the request.
type ObjectReply struct {
	Status int
	Header http.Header
	Body   []byte
	// Absent says that the status is 404, and that it comes from Swift and not from a proxy before it.
	Absent bool
}

// Object makes a call to Swift. A refusal is a reply like any other, unless it is about the login or a redirect.
func (s *Service) Object(ctx context.Context, r ObjectRequest) (ObjectReply, error) {
	answer, err := s.do(ctx, &call{
		method: r.Method, path: r.Path, query: r.Query, header: r.Header, body: r.Body,
		readOnly: r.Method == http.MethodGet || r.Method == http.MethodHead,
	})
	switch {
	case err == nil:
		return ObjectReply{Status: answer.status, Header: answer.header, Body: answer.body}, nil
	case answer == nil || answer.status < http.StatusBadRequest || answer.status == http.StatusUnauthorized:
		return ObjectReply{}, err
	}
	absent := answer.status == http.StatusNotFound && fromSwift(answer.header)
	return ObjectReply{Status: answer.status, Header: answer.header, Absent: absent}, nil
}

// fromSwift looks for the id that Swift and Ceph's gateway give to every request.
func fromSwift(header http.Header) bool {
	return header.Get("X-Trans-Id") != "" || header.Get("X-Openstack-Request-Id") != ""
}
