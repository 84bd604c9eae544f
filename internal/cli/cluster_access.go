package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/safefile"
)

func (o *clusterOptions) addAPIServer(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.apiServer, "api-server", "", "reach the cluster at this `URL` (or\nPLUMB_API_SERVER)")
	cmd.Flags().BoolVar(&o.internal, "internal", false, "reach it inside its own network")
}

func (j *clusterJob) apiURLs(changes []*engine.Change, s *spec.Spec) []string {
	if given := cmp.Or(j.apiServer, j.Getenv("PLUMB_API_SERVER")); given != "" {
		return []string{given}
	}
	return rollout.APIURLs(changes, s, j.internal)
}

// errNoGuests keeps the sandbox's addresses, which are only data, from being dialled.
var errNoGuests = errors.New("the sandbox's servers run nothing, so the cluster has no API")

func (j *clusterJob) connectKubernetes(ctx context.Context, saved *store.Cluster, s *spec.Spec, changes []*engine.Change) (*rollout.Cluster, error) {
	if j.sandbox && cmp.Or(j.apiServer, j.Getenv("PLUMB_API_SERVER"), j.kubeconfig) == "" {
		return nil, errNoGuests
	}
	if err := j.prepareSecrets(ctx, saved, false); err != nil {
		return nil, err
	}
	config, err := rollout.Config(saved.Name, j.secrets.Keys, j.apiURLs(changes, s))
	if j.kubeconfig != "" {
		config, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
			&clientcmd.ClientConfigLoadingRules{ExplicitPath: j.kubeconfig}, &clientcmd.ConfigOverrides{CurrentContext: saved.Name}).ClientConfig()
	}
	if err != nil {
		return nil, err
	}
	return rollout.Connect(config, j.secrets.Keys)
}

func (a *app) exportCommand() *cobra.Command {
	var o clusterOptions
	var admin time.Duration
	var user, path string
	cmd := &cobra.Command{
		Use:     "kubeconfig [CLUSTER]",
		Aliases: []string{"kubecfg"},
		Short:   "Add a cluster to a kubeconfig, and make it the current one",
		Long: `Export kubeconfig writes the cluster's address and CA under its name. With
--admin it issues a certificate that has all rights, which cannot be revoked.
The file is locked as kubectl locks it, replaced at once, and given mode 0600.`,
		Example: `  plumb export kubeconfig --admin
  plumb export kubeconfig --admin=1h --kubeconfig demo.conf`,
	}
	cmd.Flags().DurationVar(&admin, "admin", 0, "add an administrator, for\nthis `TIME`")
	cmd.Flags().Lookup("admin").NoOptDefVal = "18h"
	cmd.Flags().StringVar(&user, "user", "", "or use this `USER` of the file")
	cmd.Flags().StringVar(&path, "kubeconfig", "", "the `FILE` (default: KUBECONFIG, or\n~/.kube/config)")
	o.addAPIServer(cmd)
	tolerate(cmd, kOpsExportFlags)
	return verb(&cobra.Command{Use: "export", Short: cmd.Short, Example: "  plumb export kubeconfig --admin"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			if cmd.Flags().Changed("admin") && (admin <= 0 || admin > 365*24*time.Hour || user != "") {
				return errors.New("give either --user, or --admin with a time of up to a year, as in --admin=1h")
			}
			f, err := j.fleet(ctx, args)
			if err != nil {
				return err
			}
			first, _, _ := strings.Cut(j.Getenv("KUBECONFIG"), string(os.PathListSeparator))
			return f.export(ctx, cmp.Or(path, first, filepath.Join(j.Getenv("HOME"), ".kube", "config")), user, admin)
		}))
}

// kubeconfigLockTimeout is far longer than kubectl or Plumb holds the lock.
const kubeconfigLockTimeout = 15 * time.Second

func (f *fleet) export(ctx context.Context, path, user string, admin time.Duration) error {
	changes, err := f.changes(ctx)
	if err != nil {
		return err
	}
	if err := f.prepareSecrets(ctx, f.saved, false); err != nil {
		return err
	}
	urls := f.apiURLs(changes, f.spec)
	if len(urls) == 0 {
		return rollout.ErrNoAddress
	}
	waiting, cancel := context.WithTimeout(ctx, kubeconfigLockTimeout)
	defer cancel()
	unlock, err := safefile.Lock(waiting, path)
	if err != nil {
		return fmt.Errorf("%s is left as it is: %w", path, err)
	}
	defer unlock()
	config, err := clientcmd.LoadFromFile(path)
	if errors.Is(err, os.ErrNotExist) {
		config, err = kubeconfig.NewConfig(), nil
	}
	if err != nil {
		return fmt.Errorf("%s is left as it is, since it cannot be read: %w", path, err)
	}
	if user != "" && config.AuthInfos[user] == nil {
		return fmt.Errorf("%s has no user %q; add one with kubectl config set-credentials, or give --admin", path, user)
	}

	name, keys := f.saved.Name, f.secrets.Keys
	config.Clusters[name] = &kubeconfig.Cluster{Server: urls[0], TLSServerName: bootstrap.APIName(name), CertificateAuthorityData: []byte(keys.CA.Certificate)}
	context := cmp.Or(config.Contexts[name], &kubeconfig.Context{})
	if admin > 0 {
		credential, err := rollout.Administrator(keys, "admin-"+cmp.Or(f.Getenv("USER"), "plumb"), admin)
		if err != nil {
			return err
		}
		user, config.AuthInfos[name] = name, &kubeconfig.AuthInfo{ClientCertificateData: credential.Certificate, ClientKeyData: credential.Key}
	}
	context.Cluster, context.AuthInfo = name, cmp.Or(user, context.AuthInfo)
	config.Contexts[name], config.CurrentContext = context, name
	text, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	if err := safefile.Write(path, text); err != nil {
		return fmt.Errorf("%s is left as it is: %w", path, err)
	}
	f.stdout.Say(fmt.Sprintf("The current context of %s is now %s, at %s.", path, name, urls[0]))
	if context.AuthInfo == "" {
		f.stderr.Warn("it has no user; give --admin or --user")
	}
	return nil
}
