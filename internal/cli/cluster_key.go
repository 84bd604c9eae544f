package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/object/manifest"
)

func (a *app) createKeyCommand() *cobra.Command {
	var o clusterOptions
	var path string
	cmd := &cobra.Command{
		Use:     "sshpublickey [CLUSTER] -i FILE",
		Short:   "Store the SSH key of a cluster's servers",
		Example: "  plumb create sshpublickey -i ~/.ssh/id_ed25519.pub",
	}
	cmd.Flags().StringVarP(&path, "ssh-public-key", "i", "", "the public key's `FILE`")
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		if path == "" {
			return errors.New("no key is named; give -i with a .pub file")
		}
		stored, err := j.load(ctx, j.env.LoadOwn, args...)
		if err != nil {
			return err
		}
		if len(stored.Names(keyKind)) > 0 {
			return errors.New("the cluster has an SSH key, and a server takes only one; first run plumb delete sshpublickey")
		}
		file, err := j.readKey(path)
		if err != nil {
			return err
		}
		objects, problems := manifest.ParseStored(file)
		if len(problems) > 0 {
			return problems
		}
		return j.revise(ctx, stored, objects...)
	})
}

// readKey returns the manifest for a public key's file.
func (j *clusterJob) readKey(path string) (manifest.File, error) {
	// A shell does not expand the tilde in --flag=~/file.
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(j.Getenv("HOME"), rest)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return manifest.File{}, fmt.Errorf("%s is a folder; name a .pub file", path)
	}
	files, problems := manifest.Read([]string{path}, j.In)
	if len(problems) > 0 {
		return manifest.File{}, problems
	}
	if err := spec.CheckPublicKey(files[0].Text); err != nil {
		return manifest.File{}, fmt.Errorf("%s: %w", path, err)
	}
	return spec.Write(spec.NewKey(j.name, files[0].Text)), nil
}

func (a *app) deleteKeyCommand() *cobra.Command {
	return a.clusterCommand(&clusterOptions{}, &cobra.Command{
		Use:     "sshpublickey [CLUSTER]",
		Short:   "Take the SSH key out of a cluster's spec",
		Example: "  plumb delete sshpublickey && plumb create sshpublickey -i new.pub",
	}, func(j *clusterJob, ctx context.Context, args []string) error {
		stored, err := j.load(ctx, j.env.LoadOwn, args...)
		if err != nil {
			return err
		}
		names := stored.Names(keyKind)
		if len(names) == 0 {
			return fmt.Errorf("the cluster %s has no SSH key", j.name)
		}
		if err := j.env.Store.Save(ctx, stored.Without(stored.Document(keyKind, names[0]))); err != nil {
			return err
		}
		j.stdout.Say("The key is removed from the spec. A server loses or changes its key only by being replaced, which the next update will ask for.")
		return nil
	})
}
