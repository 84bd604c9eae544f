package ops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"plumb.dev/plumb/internal/cluster/bootstrap"
)

const downloadCheckTimeout = 30 * time.Second

// checkDownloads fails unless this machine finds the programs and the images that a new control-plane server fetches.
func (c *Cluster) checkDownloads(ctx context.Context) error {
	if c.env.SkipDownloadCheck || c.env.Sandbox {
		return nil
	}
	arch, err := c.controlPlaneArch(ctx)
	if err != nil {
		return err
	}
	transport := c.env.Network.Carry(&http.Transport{})
	defer transport.CloseIdleConnections()
	web := downloadChecker{&http.Client{Transport: transport, Timeout: downloadCheckTimeout}}

	server := bootstrap.Server{Cluster: c.spec.Cluster.Cluster, Group: c.spec.Group(c.controlPlane()[0].Group)}
	programs, images := server.Programs(cmp.Or(arch, "amd64")), server.Images()
	errs := make([]error, len(programs)+len(images))
	var group sync.WaitGroup
	for i, program := range programs {
		group.Go(func() { errs[i] = web.checkProgram(ctx, program) })
	}
	for i, image := range images {
		group.Go(func() { errs[len(programs)+i] = web.checkImage(ctx, image) })
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		return errors.Join(errors.New("a new control-plane server could not be installed, so none is deleted:"), err,
			errors.New("correct the version or spec.assets, or if only the servers can reach those places, add --skip-download-check"))
	}
	return nil
}

type downloadChecker struct{ client *http.Client }

// get returns the status and the start of the reply. Its errors do not have the password that a mirror's URL may.
func (d downloadChecker) get(ctx context.Context, method, address string) (int, string, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return 0, "", fmt.Errorf("the address of %s is not a URL", path.Base(address))
	}
	// A registry answers that there is no such image unless its type is among those that are accepted.
	request.Header.Set("Accept", "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "+
		"application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json, */*")
	response, err := d.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return 0, "", fmt.Errorf("%s cannot be reached: %w", request.URL.Redacted(), failed.Err)
	}
	defer response.Body.Close()
	start, err := io.ReadAll(io.LimitReader(response.Body, 2*sha256.Size))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", request.URL.Redacted(), response.Status)
	}
	return response.StatusCode, string(start), err
}

func (d downloadChecker) checkProgram(ctx context.Context, program bootstrap.Program) error {
	if _, _, err := d.get(ctx, http.MethodGet, program.URL); err != nil {
		return err
	}
	_, published, err := d.get(ctx, http.MethodGet, program.ChecksumURL)
	switch {
	case program.SHA256 == "":
		return err
	case err == nil && !strings.EqualFold(published, program.SHA256):
		return fmt.Errorf("spec.assets.checksums pins another SHA-256 for %s than this release has (%s)", program.Name, published)
	default:
		return nil // A mirror need not have the checksum of a file that is pinned.
	}
}

// checkImage passes an image in a registry that wants a login, which only the servers may have.
func (d downloadChecker) checkImage(ctx context.Context, image string) error {
	registry, name, _ := strings.Cut(image, "/")
	repository, tag, _ := strings.Cut(name, ":")
	address := fmt.Sprintf("://%s/v2/%s/manifests/%s", registry, repository, tag)
	status, _, err := d.get(ctx, http.MethodHead, "https"+address)
	if errors.Is(err, http.ErrSchemeMismatch) {
		status, _, err = d.get(ctx, http.MethodHead, "http"+address)
	}
	if err != nil && status != http.StatusUnauthorized {
		return fmt.Errorf("the image %s: %w", image, err)
	}
	return nil
}
