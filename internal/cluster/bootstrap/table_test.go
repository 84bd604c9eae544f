package bootstrap

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// kubeProgram returns the path of one of Kubernetes' real programs.
func kubeProgram(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(output(t, exec.Command("../../../hack/kube-assets")), name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("only conda-forge's assets have", name)
	}
	return path
}

// fill gives each row of a component's table a value of its type.
func fill(block reflect.Value) {
	for field, value := range block.Fields() {
		if field.Tag.Get("flag")+field.Tag.Get("config") == "" {
			if value.Kind() == reflect.Struct {
				fill(value)
			}
			continue
		}
		if value.Kind() == reflect.Pointer {
			value.Set(reflect.New(value.Type().Elem()))
			value = value.Elem()
		}
		text := map[string]string{"ServiceNodePortRange": "31000-31999", "GoawayChance": "0.001"}[field.Name]
		if text == "" {
			text = map[string]string{"": "text", "list": "a,b", "thresholds": "a<1,b<2", "pairs": "a=1s,b=2s"}[field.Tag.Get("form")]
		}
		switch target := value.Addr().Interface().(type) {
		case *string:
			*target = text
		case *bool:
			*target = true
		case *[]string:
			*target = []string{"a=1", "b=2"}
		case *map[string]string:
			*target = map[string]string{"AllBeta": "true"}
		case *api.Duration:
			target.Duration = 90 * time.Second
		case *resource.Quantity:
			*target = resource.MustParse("100m")
		default:
			value.SetInt(2)
		}
	}
}

func filled[T any]() (component T) {
	fill(reflect.ValueOf(&component).Elem())
	return component
}

func TestTheRealProgramsParseEveryFlag(t *testing.T) {
	for name, settings := range map[string][]Setting{
		"kube-apiserver": Settings(filled[api.KubeAPIServer]()), "kube-controller-manager": Settings(filled[api.KubeControllerManager]()),
		"kube-scheduler": Settings(filled[api.KubeScheduler]()), "kubelet": Settings(filled[api.Kubelet]()),
	} {
		t.Run(name, func(t *testing.T) {
			var arguments []string
			for _, flag := range (flags{}).with(settings, nil).list() {
				arguments = append(arguments, "--"+flag.Name+"="+flag.Value)
			}
			// A program parses all of its flags before it prints its help.
			help := output(t, exec.Command(kubeProgram(t, name), append(arguments, "--help")...))
			for _, s := range settings {
				if s.Flag != "" && !strings.Contains(help, " --"+s.Flag+" ") {
					t.Errorf("%s becomes --%s, which the help does not list", s.Field, s.Flag)
				}
			}
		})
	}
}

func TestKubeadmKnowsEveryConfigurationKey(t *testing.T) {
	s := server(t, api.RoleControlPlane, [2]string{})
	s.Cluster.Spec.Kubelet, s.Cluster.Spec.KubeProxy = filled[api.Kubelet](), filled[api.KubeProxy]()
	kubelet := `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", ` + s.kubeletPatch()[1:]
	validate := func(config string) ([]byte, error) {
		cmd := exec.Command(kubeProgram(t, "kubeadm"), "config", "validate", "--config", "/dev/stdin")
		init := s.nodeConfiguration("InitConfiguration")
		init.LocalAPIEndpoint = &endpoint{s.Address, APIPort}
		cmd.Stdin = strings.NewReader(document(init) + document(s.clusterConfiguration()) + config)
		return cmd.CombinedOutput()
	}
	for _, config := range []string{"---\n" + kubelet, s.proxyConfiguration()} {
		if out, err := validate(config); err != nil || strings.Contains(string(out), "unknown field") {
			t.Errorf("%v: %s", err, out)
		}
		if out, _ := validate(strings.Replace(config, `"logging"`, `"loging"`, 1)); !strings.Contains(string(out), "unknown field") {
			t.Errorf("kubeadm does not notice a wrong key, so this test proves nothing: %s", out)
		}
	}
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s\nis not in\n%s", phrase, text)
		}
	}
}

func TestValuesTakeTheFormThatEachComponentReads(t *testing.T) {
	s := server(t, api.RoleControlPlane, [2]string{`
kubeAPIServer:
  anonymousAuth: true
  enableAdmissionPlugins: [NodeRestriction, AlwaysPullImages]
  appendAdmissionPlugins: [DenyServiceExternalIPs]
  requestheaderAllowedNames: [aggregator]
  oidcRequiredClaim: ["a=1,2", b=3]
  auditLogMaxAge: 0
  enableProfiling: true
  extraArgs: {profiling: "false"}
kubeControllerManager: {horizontalPodAutoscalerTolerance: 50m}
kubeProxy: {conntrackMin: 0, featureGates: {A: "true", B: "false"}}
kubelet: {anonymousAuth: true, resolvConf: "", clusterDNS: 192.0.2.53, evictionSoftGracePeriod: memory.available=30s, taints: ["a=cluster:NoSchedule", "b:NoExecute"]}`, `
taints: ["a=group:NoSchedule"]
kubelet: {anonymousAuth: false, authenticationTokenWebhook: true}`})
	wantPhrases(t, document(s.clusterConfiguration()),
		`"NodeRestriction,AlwaysPullImages,DenyServiceExternalIPs"`, `"front-proxy-client,aggregator"`, `"audit-log-maxage","value":"0"`, `"profiling","value":"false"`,
		`{"name":"oidc-required-claim","value":"a=1,2"},{"name":"oidc-required-claim","value":"b=3"}`, `"horizontal-pod-autoscaler-tolerance","value":"0.05"`)
	wantPhrases(t, s.proxyConfiguration(), `"conntrack":{"min":0}`, `"featureGates":{"A":true,"B":false}`)
	wantPhrases(t, s.kubeletPatch(), `"authentication":{"anonymous":{"enabled":false},"webhook":{"enabled":true}}`, `"resolvConf":""`,
		`"clusterDNS":["192.0.2.53"]`, `"evictionSoftGracePeriod":{"memory.available":"30s"}`)
	wantPhrases(t, document(s.nodeConfiguration("JoinConfiguration")), `"taints":[{"key":"a","value":"group","effect":"NoSchedule"},{"key":"b","effect":"NoExecute"}]`)
}

func TestCoreDNSIsFoundInEitherLayoutOfMirror(t *testing.T) {
	for assets, want := range map[string]string{
		"containerRegistry: mirror.example/k8s": "mirror.example/k8s/coredns:", "containerProxy: mirror.example/k8s": "mirror.example/k8s/coredns/coredns:",
	} {
		list := exec.Command(kubeProgram(t, "kubeadm"), "config", "images", "list", "--config", "/dev/stdin")
		list.Stdin = strings.NewReader(document(server(t, api.RoleControlPlane, [2]string{"assets: {" + assets + "}"}).images()))
		wantPhrases(t, output(t, list), want, "mirror.example/k8s/kube-apiserver:", "mirror.example/k8s/pause:")
	}
}
