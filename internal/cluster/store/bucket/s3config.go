package bucket

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
)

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
		return c, errors.New("a state store in S3 needs both S3_ACCESS_KEY_ID and S3_SECRET_ACCESS_KEY, or both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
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
