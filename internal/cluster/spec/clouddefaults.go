package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object/manifest"
)

// controlPlaneServerGroup names the server group that a new control plane shares.
const controlPlaneServerGroup = "control-plane"

// cloudDefault is an edit that is made to a manifest as it is stored, and the reason that the user is given.
type cloudDefault struct {
	set, unset []string
	reason     string
}

// writeCloudDefaults edits the manifests that are new to the store. An omitted field has to keep its meaning for the
// clusters that are stored already, so a safer default is written out. Replacing a manifest with the file that it came
// from does not undo that. earlier is what was stored, and is nil if that cannot be read.
func (s *Spec) writeCloudDefaults(was *store.Cluster, earlier *Spec) (warnings manifest.Problems, _ error) {
	for i, o := range s.Objects {
		isStored := was.Document(o.Kind, o.Name).Name != ""
		if isStored && earlier == nil {
			continue
		}
		var defaults []cloudDefault
		switch value := o.Value.(type) {
		case *api.Cluster:
			defaults = s.clusterDefaults(earlier)
		case *api.InstanceGroup:
			var stored *api.InstanceGroup
			if isStored {
				stored = earlier.Group(o.Name)
			}
			defaults = s.groupDefaults(value, stored)
		}
		for _, d := range defaults {
			note := engine.Problem{Root: engine.Key{Kind: o.Kind, Name: o.Name}, Message: d.reason}
			if err := s.rewrite(i, d.set, d.unset); err != nil {
				note.Message = fmt.Sprintf("Plumb cannot edit a manifest that has aliases; set or remove these yourself: %s", strings.Join(slices.Concat(d.set, d.unset), ", "))
				return nil, s.Locate([]engine.Problem{note})
			}
			warnings = append(warnings, s.Locate([]engine.Problem{note})...)
		}
	}
	return warnings, nil
}

func (s *Spec) clusterDefaults(earlier *Spec) []cloudDefault {
	isAlone := s.Spec.API.LoadBalancer != nil && s.Spec.CloudConfig.OpenStack.LoadBalancer == nil
	hadBalancer := earlier != nil && earlier.HasLoadBalancer()
	isKOps := fieldsOf(s.Objects[0].Text)["apiVersion"] != api.APIVersion
	if !isKOps || !isAlone || hadBalancer {
		return nil
	}
	return []cloudDefault{{
		unset:  []string{"spec.api.loadBalancer"},
		reason: "kOps builds no load balancer from spec.api.loadBalancer alone, so the field is not stored; to get one, also add spec.cloudConfig.openstack.loadbalancer: {}",
	}}
}

// groupDefaults takes the group as it is stored, or nil for a new one.
func (s *Spec) groupDefaults(g, stored *api.InstanceGroup) []cloudDefault {
	switch g.Role() {
	case api.RoleNode:
		wasWithheld := stored != nil && stored.Spec.AssociatePublicIP != nil && !*stored.Spec.AssociatePublicIP
		applies := stored == nil || wasWithheld
		if applies && g.Spec.AssociatePublicIP == nil && s.GetsFloatingIPs(g) {
			return []cloudDefault{{
				set:    []string{"spec.associatePublicIp=false"},
				reason: "workers get no floating IP unless asked, so spec.associatePublicIp is stored as false; set it to true to give them one each",
			}}
		}
	case api.RoleControlPlane:
		if g.Annotations[api.AnnotationServerGroup]+g.Annotations[api.AnnotationAffinity] != "" {
			return nil
		}
		placement := controlPlanePlacement(s.Groups)
		isOneOfSeveral := stored == nil && s.HasEtcdPeers(g.Name)
		if stored != nil && stored.Annotations[api.AnnotationServerGroup] == controlPlaneServerGroup {
			placement = controlPlanePlacement([]*api.InstanceGroup{stored})
		} else if !isOneOfSeveral {
			return nil
		}
		d := cloudDefault{reason: fmt.Sprintf("it joins the server group %s, to keep the control plane's servers on different hosts; the annotations %s and %s choose otherwise",
			placement[api.AnnotationServerGroup], api.AnnotationServerGroup, api.AnnotationAffinity)}
		for _, key := range []string{api.AnnotationAffinity, api.AnnotationServerGroup} {
			d.set = append(d.set, "metadata.annotations."+key+"="+placement[key])
		}
		return []cloudDefault{d}
	}
	return nil
}

// controlPlanePlacement returns the annotations by which a new group of the control plane shares the others' server group.
func controlPlanePlacement(others []*api.InstanceGroup) map[string]string {
	name, policy := controlPlaneServerGroup, string(openstack.SoftAntiAffinity)
	for _, g := range others {
		if shared := g.Annotations[api.AnnotationServerGroup]; shared != "" && g.Role() == api.RoleControlPlane {
			name, policy = shared, g.ServerGroupPolicy()
			break
		}
	}
	return map[string]string{api.AnnotationServerGroup: name, api.AnnotationAffinity: policy}
}

// rewrite applies [Edit] to one of the spec's objects. Messages still give the lines of the text that the user wrote.
func (s *Spec) rewrite(index int, set, unset []string) error {
	o := &s.Objects[index]
	text, err := Edit(o.Kind, o.Text, set, unset)
	if err != nil {
		return err
	}
	parsed, problems := manifest.ParseStored(manifest.File{Name: FileOf(o.Kind, o.Name), Text: text})
	if len(problems) > 0 {
		return errors.New(problems.Error())
	}
	o.Text, o.Value = text, parsed[0].Value
	switch value := o.Value.(type) {
	case *api.Cluster:
		s.Cluster.Cluster = value
	case *api.InstanceGroup:
		s.Groups[slices.Index(s.Groups, s.Group(o.Name))] = value
	}
	return nil
}

// newHazards returns the hazards that the earlier spec, which may be nil, did not have.
func (s *Spec) newHazards(earlier *Spec) manifest.Problems {
	var accepted []engine.Problem
	if earlier != nil {
		accepted = earlier.Hazards()
	}
	return s.Locate(slices.DeleteFunc(s.Hazards(), func(p engine.Problem) bool { return slices.Contains(accepted, p) }))
}
