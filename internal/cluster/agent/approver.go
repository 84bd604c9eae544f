package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	certificates "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"

	"plumb.dev/plumb/internal/cluster/bootstrap"
)

// approver approves the kubelets' requests for serving certificates, which Kubernetes leaves to the installer.
// The cluster's CA signs them, so one with another server's address would let a node pose as the API.
type approver struct {
	client kubernetes.Interface
	// serverAddresses asks Nova, because a kubelet can write any address into its own Node.
	serverAddresses func(ctx context.Context, serverID string) ([]string, error)
	log             *log.Logger
	// refused has the requests that Nova has contradicted, so that it is not asked again.
	refused sets.Set[types.UID]
}

// reconcile leaves a request that it does not approve pending, for whoever else may.
func (a *approver) reconcile(ctx context.Context) error {
	requests := a.client.CertificatesV1().CertificateSigningRequests()
	list, err := requests.List(ctx, metav1.ListOptions{FieldSelector: "spec.signerName=" + certificates.KubeletServingSignerName})
	if err != nil {
		return err
	}
	var errs []error
	refused := sets.New[types.UID]()
	defer func() { a.refused = refused }()
	for _, request := range list.Items {
		if a.refused.Has(request.UID) {
			refused.Insert(request.UID)
		}
		if len(request.Status.Conditions) > 0 || refused.Has(request.UID) {
			continue
		}
		if err := a.check(ctx, request.Spec); err != nil {
			if _, isFinal := errors.AsType[refusal](err); isFinal {
				refused.Insert(request.UID)
			}
			errs = append(errs, fmt.Errorf("%s is not approved: %w", request.Name, err))
			continue
		}
		request.Status.Conditions = []certificates.CertificateSigningRequestCondition{{
			Type: certificates.CertificateApproved, Status: corev1.ConditionTrue, Reason: "PlumbAgent", Message: "Nova confirms the addresses of this Node's server",
		}}
		_, err := requests.UpdateApproval(ctx, request.Name, &request, metav1.UpdateOptions{})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// check leaves the key's usages to the signer, which allows only those of a server.
func (a *approver) check(ctx context.Context, spec certificates.CertificateSigningRequestSpec) error {
	request, err := readCertificateRequest(bytes.NewReader(spec.Request))
	if err != nil {
		return err
	}
	nodeName, isNode := strings.CutPrefix(spec.Username, "system:node:")
	if !isNode || !slices.Contains(spec.Groups, "system:nodes") || request.Subject.CommonName != spec.Username {
		return errors.New("it is not a Node's request for itself")
	}
	if len(request.EmailAddresses)+len(request.URIs) > 0 || slices.ContainsFunc(request.DNSNames, func(name string) bool { return name != nodeName }) {
		return errors.New("it asks for a name that is not the Node's")
	}
	node, err := a.client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	// The kubelet chooses its providerID, but not its name, which ends in the start of its server's id.
	serverID := strings.TrimPrefix(node.Spec.ProviderID, "openstack:///")
	if !bootstrap.IsNodeOf(nodeName, serverID) {
		return errors.New("the Node's name does not belong to its providerID")
	}
	addresses, err := a.serverAddresses(ctx, serverID)
	if err != nil {
		return err
	}
	for _, address := range request.IPAddresses {
		if !slices.Contains(addresses, address.String()) {
			return refusal("its server does not have the address " + address.String())
		}
	}
	a.log.Print("approving the serving certificate of ", nodeName)
	return nil
}
