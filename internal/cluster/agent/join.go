package agent

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
)

// The use of a token is recorded in a ConfigMap in kube-system, until the token has expired. Its label says whether
// the Node has registered.
const (
	joinLabel   = "plumb.dev/join"
	joinPending = "pending"
	joinDone    = "done"
)

// joinServer gives a new node a client certificate for its own Node name, in exchange for its token.
type joinServer struct {
	client kubernetes.Interface
	ca     store.Authority
	// serverAddresses asks Nova for a server's addresses. It returns none if there is no such server.
	serverAddresses func(ctx context.Context, serverID string) ([]string, error)
	log             *log.Logger
}

// refusal is an error that trying again does not fix.
type refusal string

func (r refusal) Error() string { return string(r) }

const errTokenUsed refusal = "the token has been used"

// listen serves with the API server's certificate, which is in the files certificatePath.crt and certificatePath.key.
func (j *joinServer) listen(ctx context.Context, address, certificatePath string) error {
	mux := http.NewServeMux()
	mux.Handle("POST /join", j)
	server := &http.Server{
		Addr: address, Handler: mux, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS13, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(certificatePath+".crt", certificatePath+".key")
			return &pair, err
		}},
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.ListenAndServeTLS("", ""); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (j *joinServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	certificate, err := j.admit(r)
	_, refused := errors.AsType[refusal](err)
	switch {
	case refused:
		http.Error(w, err.Error()+"; replace the server with plumb delete instance", http.StatusForbidden)
	case err != nil:
		j.log.Printf("a join from %s failed: %v", r.RemoteAddr, err)
		http.Error(w, "it cannot check the token now; the console log of the control plane says why", http.StatusServiceUnavailable)
	default:
		_, _ = w.Write(certificate) // A node that gets no reply asks again.
	}
}

// admit returns the node's certificate.
func (j *joinServer) admit(r *http.Request) ([]byte, error) {
	ctx, serverID := r.Context(), r.URL.Query().Get("server")
	token, err := bootstrap.VerifyJoinToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), j.ca, time.Now())
	if err != nil {
		return nil, refusal(err.Error())
	}
	if source, _, _ := net.SplitHostPort(r.RemoteAddr); source != token.Address {
		return nil, refusal("the token is for the server at " + token.Address)
	}
	request, err := readCertificateRequest(r.Body)
	if err != nil {
		return nil, refusal("the certificate request is not valid: " + err.Error())
	}
	addresses, err := j.serverAddresses(ctx, serverID)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(addresses, token.Address) {
		return nil, refusal("the token is for another server")
	}

	nodeName := bootstrap.NodeName(token.Member, serverID)
	switch _, err := j.client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{}); {
	case err == nil:
		return nil, errTokenUsed
	case !apierrors.IsNotFound(err):
		return nil, err
	}
	if err := j.recordUse(ctx, token, nodeName, request); err != nil {
		return nil, err
	}
	j.log.Print("letting ", nodeName, " join")
	subject := pkix.Name{CommonName: "system:node:" + nodeName, Organization: []string{"system:nodes"}}
	return j.ca.Sign(subject, request.PublicKey, time.Until(token.Expires))
}

func readCertificateRequest(body io.Reader) (*x509.CertificateRequest, error) {
	text, err := io.ReadAll(io.LimitReader(body, 16<<10))
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errors.New("it is not PEM")
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return nil, err
	}
	return request, request.CheckSignature()
}

// recordUse fails if the token has been used before. Only a node that has lost the reply may repeat its request,
// with the same key, until its Node has registered.
func (j *joinServer) recordUse(ctx context.Context, token bootstrap.JoinToken, nodeName string, request *x509.CertificateRequest) error {
	labels, _ := json.Marshal(token.Labels) // They are text.
	use := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "plumb-join-" + token.ID, Labels: map[string]string{joinLabel: joinPending}},
		Data: map[string]string{
			"format": "1", "node": nodeName, "labels": string(labels), "expires": token.Expires.Format(time.RFC3339),
			"key": fmt.Sprintf("%x", sha256.Sum256(request.RawSubjectPublicKeyInfo)),
		},
	}
	configMaps := j.client.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	_, err := configMaps.Create(ctx, use, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	first, err := configMaps.Get(ctx, use.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if first.Labels[joinLabel] != joinPending || first.Data["key"] != use.Data["key"] || first.Data["node"] != nodeName {
		return errTokenUsed
	}
	return nil
}

// finishJoins labels the Nodes that have registered, and forgets the tokens that have expired.
func (j *joinServer) finishJoins(ctx context.Context) error {
	uses, err := j.client.CoreV1().ConfigMaps(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{LabelSelector: joinLabel})
	if err != nil {
		return err
	}
	var errs []error
	for _, use := range uses.Items {
		errs = append(errs, j.finishJoin(ctx, &use))
	}
	return errors.Join(errs...)
}

func (j *joinServer) finishJoin(ctx context.Context, use *corev1.ConfigMap) error {
	configMaps := j.client.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	expires, err := time.Parse(time.RFC3339, use.Data["expires"])
	if err != nil {
		return fmt.Errorf("%s: %w", use.Name, err)
	}
	// The margin is for an agent whose clock is behind, and that would take the token again.
	if time.Since(expires) > time.Hour {
		return configMaps.Delete(ctx, use.Name, metav1.DeleteOptions{})
	}
	if use.Labels[joinLabel] != joinPending {
		return nil
	}
	var labels map[string]string
	if err := json.Unmarshal([]byte(use.Data["labels"]), &labels); err != nil {
		return fmt.Errorf("%s: %w", use.Name, err)
	}
	if err := labelNode(ctx, j.client, use.Data["node"], labels); apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	use.Labels[joinLabel] = joinDone
	_, err = configMaps.Update(ctx, use, metav1.UpdateOptions{})
	return err
}

func labelNode(ctx context.Context, client kubernetes.Interface, name string, labels map[string]string) error {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	patch.Metadata.Labels = labels
	text, _ := json.Marshal(patch) // It holds only text.
	_, err := client.CoreV1().Nodes().Patch(ctx, name, types.MergePatchType, text, metav1.PatchOptions{})
	return err
}
