package loadbalancer

import (
	"path"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/text/spelling"
)

// controls are the annotations that direct the controller.
var controls = []string{api.AnnotationPaused, api.AnnotationAllowDisruption}

// commonMistakes has names that people guess for an annotation, after Prefix.
var commonMistakes = map[string]string{
	"internal": annotationInternal, "internal-lb": annotationInternal, "internal-load-balancer": annotationInternal,
	"source-ranges": annotationSourceRanges, "allowed-cidrs": annotationSourceRanges,
}

// warnOfUnknown passes over the annotations of other programs, unless they are nearly one of these.
func (r *recipe) warnOfUnknown(name string) {
	switch meant := meantAnnotation(name); {
	case slices.Contains(controls, name):
	case meant != "":
		r.warn(ReasonSettingIgnored, "%s is not a known annotation; did you mean %s?", name, meant)
		if _, alsoSet := r.service.Annotations[meant]; !alsoSet {
			r.noteUnreadable(meant)
		}
	case strings.HasPrefix(name, Prefix):
		r.warn(ReasonSettingIgnored, "%s is not a known annotation, and has no effect", name)
	}
}

// meantAnnotation returns the annotation that an unknown name probably stands for, or "". The further its domain is
// from Prefix, the fewer it can stand for, because other programs have a class or a subnet-id too.
func meantAnnotation(name string) string {
	domain, word := path.Split(name)
	resembles := func(known string) bool {
		return spelling.Suggest(domain, []string{known, strings.TrimPrefix(known, "loadbalancer.")}) != ""
	}
	candidates := []string{annotationInternal, annotationSourceRanges}
	switch {
	case resembles(Prefix) && commonMistakes[word] != "":
		return commonMistakes[word]
	case resembles(Prefix) || domain == "plumb.dev/":
		candidates = append(kind.Map(Annotations, func(a Annotation) string { return a.Name }), controls...)
	case resembles("service.beta.kubernetes.io/") || domain == "service.kubernetes.io/":
		candidates = restricting
	}
	words := kind.Map(candidates, path.Base)
	if i := slices.Index(words, spelling.Suggest(word, words)); i >= 0 {
		return candidates[i]
	}
	return ""
}
