package store_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
)

type variables map[string]string

func (v variables) get(name string) string { return v[name] }

func kOpsVariables(endpoint string) variables {
	return variables{"S3_ENDPOINT": endpoint, "S3_ACCESS_KEY_ID": accessKey, "S3_SECRET_ACCESS_KEY": secretKey}
}

// oddPrefix has characters that a URL and a signature must agree on.
func oddPrefix() string { return "team a+b=é/" + rand.Text() + "/" }

func inS3(t *testing.T, endpoint, name string) place {
	t.Helper()
	prefix, getenv := oddPrefix(), kOpsVariables(endpoint).get
	s := must(store.Open(t.Context(), "s3://"+name+"/"+prefix, store.Options{Getenv: getenv}))(t)
	return place{s, t, must(bucket.OpenS3(t.Context(), name, prefix, getenv))(t)}
}

func TestTheStoreOnS3(t *testing.T) {
	endpoint := startSeaweedFS(t)
	conform(t, func(t *testing.T) place { return inS3(t, endpoint, "state") })
	t.Run("backups", func(t *testing.T) { holdsBackups(t, "s3://state/"+oddPrefix(), nil, kOpsVariables(endpoint).get) })
	t.Run("faults", func(t *testing.T) { faults(t, endpoint) })

	t.Run("the command", func(t *testing.T) { listedByTheCommand(t, inS3(t, endpoint, "state"), kOpsVariables(endpoint)) })
	t.Run("a public bucket", func(t *testing.T) {
		p := inS3(t, endpoint, "public")
		says(t, p.Create(t.Context(), cluster("a.example")), "is public")
		same(t, p.objects(""), nil)
	})
	t.Run("variables", func(t *testing.T) {
		open := func(location string, v variables) error {
			_, err := store.Open(t.Context(), location, store.Options{Getenv: v.get})
			return err
		}
		says(t, open("s3://missing", kOpsVariables(endpoint)), "create it")
		v := variables{"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": secretKey}
		check(t, open("s3://state", v), nil)
		v["S3_ACCESS_KEY_ID"] = accessKey
		says(t, open("s3://state", v), "needs both")
		v["S3_SECRET_ACCESS_KEY"] = "mistyped"
		says(t, open("s3://state", v), "SignatureDoesNotMatch")
		v["S3_ENDPOINT"] = strings.Replace(endpoint, "://", "://user:password@", 1)
		says(t, open("s3://state", v), "no credentials in it")
	})
}
