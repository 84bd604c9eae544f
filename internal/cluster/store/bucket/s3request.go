package bucket

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/sigv4"
	v4 "github.com/aws/smithy-go/aws-http-auth/v4"

	"plumb.dev/plumb/internal/sleep"
)

const (
	s3Timeout  = 30 * time.Second
	s3Attempts = 3
	s3Backoff  = 200 * time.Millisecond
)

var (
	s3Client = &http.Client{
		Timeout:       s3Timeout,
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 8, IdleConnTimeout: 4 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	s3Signer  = sigv4.New(func(o *v4.SignerOptions) { o.DisableDoublePathEscape, o.AddPayloadHashHeader = true, true })
	errorCode = regexp.MustCompile(`^([A-Z][a-z]+){1,8}$`)
)

type s3Request struct {
	method, key string
	query       url.Values
	body        []byte
	anonymous   bool
}

type s3Reply struct {
	status int
	header http.Header
	body   []byte
}

// code is all that is taken from a refusal. The rest may quote the request, with its session token.
func (r s3Reply) code() string {
	var fault struct{ Code string }
	if succeeded(r.status) || xml.Unmarshal(r.body, &fault) != nil || !errorCode.MatchString(fault.Code) {
		return ""
	}
	return fault.Code
}

// do repeats a request after a passing fault. A write is repeated only if it was turned away untouched,
// since a server that ignores its condition might by then hold another writer's object.
func (s s3) do(ctx context.Context, r s3Request) (s3Reply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := s.send(ctx, r)
		again := reply.status == http.StatusTooManyRequests || reply.code() == "SlowDown" || reply.code() == "ConditionalRequestConflict"
		if r.method != http.MethodPut {
			again = again || reply.status >= http.StatusInternalServerError || err != nil && !errors.Is(err, errTooLarge)
		}
		if !again || attempt == s3Attempts || ctx.Err() != nil {
			return reply, err
		}
		_ = sleep.For(ctx, time.Duration(attempt)*s3Backoff) // If ctx has ended, the next request fails.
	}
}

func (s s3) send(ctx context.Context, r s3Request) (s3Reply, error) {
	// A signature covers the URL in one spelling: all but the unreserved characters escaped, and a space as %20.
	target := s.base + "/" + strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(r.key))
	if r.query != nil {
		target += "?" + strings.ReplaceAll(r.query.Encode(), "+", "%20")
	}
	request, err := http.NewRequestWithContext(ctx, r.method, target, bytes.NewReader(r.body))
	if err != nil {
		return s3Reply{}, err
	}
	if r.method == http.MethodPut {
		request.Header.Set("If-None-Match", "*")
		request.Header.Set("Content-Type", "application/yaml")
	}
	if !r.anonymous {
		digest := sha256.Sum256(r.body)
		input := &sigv4.SignRequestInput{Request: request, PayloadHash: digest[:], Credentials: s.credentials, Service: "s3", Region: s.region}
		if err := s3Signer.SignRequest(input); err != nil {
			return s3Reply{}, err
		}
	}
	response, err := s3Client.Do(request)
	if err != nil {
		if wrapper, ok := errors.AsType[*url.Error](err); ok {
			err = wrapper.Err // the wrapper only adds the whole URL
		}
		return s3Reply{}, fmt.Errorf("no answer from S3 at %s: %w", request.URL.Host, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
	if len(body) > MaxSize {
		err = errTooLarge
	}
	if err != nil {
		return s3Reply{}, fmt.Errorf("cannot read the answer of S3 for %s/%s: %w", s.bucket, r.key, err)
	}
	return s3Reply{response.StatusCode, response.Header, body}, nil
}
