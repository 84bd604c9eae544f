package bootstrap

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// Room is the most bytes of user data that Nova takes: 64 KB of base64.
const Room = 65535 / 4 * 3

type cloudConfig struct {
	// ManageEtcHosts is false, or cloud-init would take the control plane's addresses out at each boot.
	ManageEtcHosts *bool    `json:"manage_etc_hosts,omitempty"`
	Mirrors        *mirrors `json:"apt,omitempty"`
	WriteFiles     []file   `json:"write_files,omitempty"`
	RunCmd         []string `json:"runcmd,omitempty"`
}

type mirrors struct {
	Primary []mirror `json:"primary"`
	// KeepSources is true in Debian's own settings, which would make the mirror count for nothing.
	KeepSources bool `json:"preserve_sources_list"`
}

type mirror struct {
	Arches []string `json:"arches"`
	URI    string   `json:"uri"`
}

// UserData returns what cloud-init is given, compressed. A bastion with nothing of the user's own gets none.
func (s Server) UserData(secrets Secrets, now time.Time) []byte {
	config := s.cloudConfig(secrets, now)
	if len(config.WriteFiles)+len(s.Group.Spec.AdditionalUserData) == 0 {
		return nil
	}
	text, _ := yaml.Marshal(config) // It holds only text.
	parts := []api.UserDataPart{{Name: "plumb.yaml", Type: "text/cloud-config", Content: "#cloud-config\n" + string(text)}}

	// Writing to memory never fails.
	var out bytes.Buffer
	compressed, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	message := multipart.NewWriter(compressed)
	fmt.Fprintf(compressed, "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=%q\r\n\r\n", message.Boundary())
	for _, part := range append(parts, s.Group.Spec.AdditionalUserData...) {
		header, content := textproto.MIMEHeader{
			"Content-Type":        {part.Type + `; charset="utf-8"`},
			"Content-Disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": part.Name})},
			// By default, a user's write_files or runcmd would take the place of Plumb's.
			"Merge-Type": {"list(append)+dict(no_replace,recurse_list)+str()"},
		}, part.Content
		if strings.ContainsFunc(content, func(r rune) bool { return r > 127 }) { // which cloud-init would garble
			header["Content-Transfer-Encoding"], content = []string{"base64"}, base64.StdEncoding.EncodeToString([]byte(content))
		}
		body, _ := message.CreatePart(header)
		_, _ = body.Write([]byte(content))
	}
	_, _ = message.Close(), compressed.Close()
	return out.Bytes()
}

func (s Server) cloudConfig(secrets Secrets, now time.Time) (c cloudConfig) {
	if s.Group.Role() != api.RoleBastion {
		c.ManageEtcHosts, c.RunCmd = new(false), []string{"systemctl daemon-reload", "systemctl enable --now --no-block plumb-node.service"}
		c.WriteFiles = s.files(secrets, now)
	}
	for _, asset := range s.fileAssets() {
		f := file{Path: assetPath(asset), Permissions: cmp.Or(asset.Mode, "0440"), Content: asset.Content}
		if asset.IsBase64 {
			f.Encoding = "b64"
		}
		c.WriteFiles = append(c.WriteFiles, f)
	}
	if url := s.Cluster.Spec.Assets.PackageRepository; url != "" {
		c.Mirrors = &mirrors{Primary: []mirror{{[]string{"default"}, url}}}
	}
	return c
}
