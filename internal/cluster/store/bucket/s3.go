package bucket

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
)

type s3 struct {
	s3Config
	bucket string
}

// OpenS3 returns what is under prefix, which is empty or ends in a slash, in a bucket that must exist.
// The endpoint and the credentials come from kOps's S3_* variables, or else from the AWS_* ones.
func OpenS3(ctx context.Context, bucket, prefix string, getenv func(string) string) (Bucket, error) {
	config, err := readS3Config(bucket, getenv)
	if err != nil {
		return nil, err
	}
	s := s3{config, bucket}
	// Unlike a HEAD of the bucket, this is open to credentials that are good for the prefix alone.
	if _, _, err := s.page(ctx, prefix, ""); err != nil {
		return nil, err
	}
	return remote{server: s, prefix: prefix, atomic: config.onAWS}, nil
}

func (s s3) refusal(reply s3Reply, verb, key string) error {
	answer := statusText(reply.status)
	if code := reply.code(); code != "" {
		answer += " (" + code + ")"
	}
	switch region := reply.header.Get("X-Amz-Bucket-Region"); {
	case reply.code() == "NoSuchBucket":
		return fmt.Errorf("there is no S3 bucket at %s; create it, and keep it private", s.base)
	case region != s.region && validRegion.MatchString(region):
		answer += "; the bucket is in another region, so set S3_REGION to " + region
	case reply.status == http.StatusForbidden:
		answer += "; check the access key, its secret and its rights, and this machine's clock"
	case reply.status == http.StatusNotImplemented && verb == "write":
		answer += "; Plumb needs a server that takes If-None-Match on a PUT"
	}
	return fmt.Errorf("cannot %s %s/%s: S3 answered %s", verb, s.bucket, key, answer)
}

func (s s3) get(ctx context.Context, key string) ([]byte, error) {
	reply, err := s.do(ctx, s3Request{method: http.MethodGet, key: key})
	switch {
	case err != nil || succeeded(reply.status):
		return reply.body, err
	case reply.code() == "NoSuchKey":
		return nil, ErrAbsent
	}
	return nil, s.refusal(reply, "read", key)
}

func (s s3) put(ctx context.Context, key string, data []byte) error {
	reply, err := s.do(ctx, s3Request{method: http.MethodPut, key: key, body: data})
	switch {
	case err != nil || succeeded(reply.status):
		return err
	case reply.status == http.StatusPreconditionFailed:
		return ErrPresent
	}
	return s.refusal(reply, "write", key)
}

func (s s3) delete(ctx context.Context, key string) error {
	reply, err := s.do(ctx, s3Request{method: http.MethodDelete, key: key})
	if err != nil || succeeded(reply.status) || reply.code() == "NoSuchKey" {
		return err
	}
	return s.refusal(reply, "delete", key)
}

func (s s3) page(ctx context.Context, folder, marker string) (keys []string, next string, err error) {
	query := url.Values{"list-type": {"2"}, "delimiter": {"/"}, "prefix": {folder}}
	if marker != "" {
		query.Set("continuation-token", marker)
	}
	reply, err := s.do(ctx, s3Request{method: http.MethodGet, query: query})
	if err != nil {
		return nil, "", err
	}
	if !succeeded(reply.status) {
		return nil, "", s.refusal(reply, "list", folder)
	}
	var listing struct {
		XMLName   xml.Name `xml:"ListBucketResult"`
		Keys      []string `xml:"Contents>Key"`
		Folders   []string `xml:"CommonPrefixes>Prefix"`
		Truncated bool     `xml:"IsTruncated"`
		Next      string   `xml:"NextContinuationToken"`
	}
	if xml.Unmarshal(reply.body, &listing) != nil || listing.Truncated && listing.Next == "" {
		return nil, "", fmt.Errorf("the answer from %s is not a whole S3 listing; check S3_ENDPOINT", s.base)
	}
	if listing.Truncated {
		next = listing.Next
	}
	return append(listing.Keys, listing.Folders...), next, nil
}

func (s s3) checkPrivate(ctx context.Context, key string) error {
	reply, err := s.do(ctx, s3Request{method: http.MethodGet, key: key, anonymous: true})
	switch {
	case err != nil:
		return err
	case succeeded(reply.status):
		return fmt.Errorf("the S3 bucket %q is public, and would give away the cluster's keys; end anonymous access to it, or use another bucket", s.bucket)
	case reply.status >= http.StatusInternalServerError || reply.status == http.StatusTooManyRequests:
		return s.refusal(reply, "check who may read", key)
	}
	return nil
}

// s3Config says where a bucket is, and how to sign for it.
type s3Config struct {
	// base is the bucket's URL, without a final slash.
	base        string
	region      string
	credentials credentials.Credentials
	onAWS       bool
}

var (
	validBucket = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
	validRegion = regexp.MustCompile(`^[\w-]{1,64}$`)
	hostLabel   = regexp.MustCompile(`^[a-z0-9-]+$`)
)

// S3Variables returns those that are set of the variables that OpenS3 reads.
func S3Variables(getenv func(string) string) map[string]string {
	variables := map[string]string{}
	// OpenS3 reports what is wrong with them.
	_, _ = readS3Config("bucket", func(name string) string {
		if value := getenv(name); value != "" {
			variables[name] = value
		}
		return variables[name]
	})
	// Another key pair that happens to be in the environment is not read, and so is not passed on.
	return variables
}

// readS3Config reads variables and nothing else: no profile, and no metadata service.
func readS3Config(bucket string, getenv func(string) string) (s3Config, error) {
	c := s3Config{region: cmp.Or(getenv("S3_REGION"), getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"), "us-east-1")}
	c.credentials = credentials.Credentials{AccessKeyID: getenv("S3_ACCESS_KEY_ID"), SecretAccessKey: getenv("S3_SECRET_ACCESS_KEY")}
	if c.credentials.AccessKeyID == "" && c.credentials.SecretAccessKey == "" {
		c.credentials = credentials.Credentials{
			AccessKeyID: getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: getenv("AWS_SESSION_TOKEN"),
		}
	}
	switch {
	case !validBucket.MatchString(bucket):
		return c, fmt.Errorf("%q is not the name of an S3 bucket", bucket)
	case !validRegion.MatchString(c.region):
		return c, fmt.Errorf("%q is not the name of a region; correct S3_REGION or AWS_REGION", c.region)
	case c.credentials.AccessKeyID == "" || c.credentials.SecretAccessKey == "":
		return c, errors.New("S3 needs both S3_ACCESS_KEY_ID and S3_SECRET_ACCESS_KEY, or both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}

	endpoint := cmp.Or(getenv("S3_ENDPOINT"), getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL"))
	if endpoint == "" {
		c.base, c.onAWS = awsURL(bucket, c.region), true
		return c, nil
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" || u.User != nil || strings.ContainsAny(endpoint, "?#") || u.Scheme != "http" && u.Scheme != "https" {
		return c, errors.New("S3_ENDPOINT or AWS_ENDPOINT_URL should look like https://s3.example.com, with no credentials in it")
	}
	c.base = strings.TrimRight(u.String(), "/") + "/" + bucket
	return c, nil
}

func awsURL(bucket, region string) string {
	host := "s3." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		host += ".cn"
	}
	if hostLabel.MatchString(bucket) {
		return "https://" + bucket + "." + host
	}
	return "https://" + host + "/" + bucket // the certificate does not cover a name with dots
}
