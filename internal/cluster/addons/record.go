package addons

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
)

// RecordName is the name of the ConfigMap in kube-system.
const RecordName = "plumb-addons"

// format is the version of the record that this Plumb writes, and the highest that it reads.
const format = 1

// ErrDamaged is for a record that someone has edited into nonsense.
var ErrDamaged = errors.New("the ConfigMap kube-system/" + RecordName + " is damaged")

// Record is what a cluster knows of its add-ons.
type Record struct {
	Desired []Addon
	// Status has the add-ons that the agent has begun to install, by name.
	Status map[string]Status
}

// State is how far the installation of an add-on is.
type State string

// The states.
const (
	Installing State = "Installing"
	Installed  State = "Installed"
	// Waiting is for an add-on that needs a rolling update of the control plane first.
	Waiting State = "Waiting"
	// Failed is for an add-on whose last installation failed. The agent keeps trying.
	Failed State = "Failed"
)

// Status is the agent's report on one add-on.
type Status struct {
	// Digest is that of the description that the report is about.
	Digest  string `json:"digest"`
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`
	// Time is when the agent wrote the report.
	Time time.Time `json:"time"`
}

// StatusOf returns the report on exactly this description. Until there is one, the add-on counts as Installing.
func (r Record) StatusOf(addon Addon) Status {
	if status := r.Status[addon.Name]; status.Digest == Digest(addon) {
		return status
	}
	return Status{Digest: Digest(addon), State: Installing}
}

// Find returns the desired add-on with this name.
func (r Record) Find(name string) (_ Addon, found bool) {
	i := slices.IndexFunc(r.Desired, func(a Addon) bool { return a.Name == name })
	if i < 0 {
		return Addon{}, false
	}
	return r.Desired[i], true
}

// Read returns a cluster's record. The error satisfies apierrors.IsNotFound if the cluster has none.
func Read(ctx context.Context, client kubernetes.Interface) (Record, error) {
	object, err := client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, RecordName, metav1.GetOptions{})
	if err != nil {
		return Record{}, err
	}
	return decode(object)
}

// Create gives a cluster its first record. It leaves an existing one as it is.
func Create(ctx context.Context, client kubernetes.Interface, desired []Addon) error {
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: RecordName}, Data: encode(Record{Desired: desired})}
	_, err := client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Create(ctx, object, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Reset has the agent install every add-on again. It also takes the place of a record that is missing or damaged.
func Reset(ctx context.Context, client kubernetes.Interface, desired []Addon) error {
	record := Record{Desired: desired, Status: map[string]Status{}}
	for _, addon := range desired {
		record.Status[addon.Name] = Status{Digest: Digest(addon), State: Installing}
	}
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: RecordName}, Data: encode(record)}
	configMaps := client.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	_, err := configMaps.Update(ctx, object, metav1.UpdateOptions{})
	if apierrors.IsNotFound(err) {
		_, err = configMaps.Create(ctx, object, metav1.CreateOptions{})
	}
	return err
}

// Update edits a cluster's record, again if someone else has changed it meanwhile.
func Update(ctx context.Context, client kubernetes.Interface, edit func(*Record)) error {
	configMaps := client.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		object, err := configMaps.Get(ctx, RecordName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		record, err := decode(object)
		if err != nil {
			return err
		}
		edit(&record)
		object.Data = encode(record)
		_, err = configMaps.Update(ctx, object, metav1.UpdateOptions{})
		return err
	})
}

func encode(r Record) map[string]string {
	// Both hold only text.
	desired, _ := json.MarshalIndent(r.Desired, "", "  ")
	status, _ := json.MarshalIndent(r.Status, "", "  ")
	return map[string]string{"format": strconv.Itoa(format), "desired": string(desired), "status": string(status)}
}

func decode(object *corev1.ConfigMap) (Record, error) {
	if version, _ := strconv.Atoi(object.Data["format"]); version > format {
		return Record{}, fmt.Errorf("the ConfigMap kube-system/%s has format %d, which a newer Plumb wrote; upgrade Plumb", RecordName, version)
	}
	var r Record
	err := json.Unmarshal([]byte(object.Data["desired"]), &r.Desired)
	if err == nil {
		err = json.Unmarshal([]byte(object.Data["status"]), &r.Status)
	}
	if err != nil {
		return Record{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if r.Status == nil {
		r.Status = map[string]Status{}
	}
	return r, nil
}
