package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/examples"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/object/schema"
)

// schemaFile is in a folder of its own, or it would be read as one of the manifests.
const schemaFile = ".plumb/schema.json"

// starters names each cloud's folder of examples.
var starters = map[string]string{"openstack": "quickstart", "vsphere": "vsphere"}

func (a *app) initCommand() *cobra.Command {
	var cloud string
	cmd := &cobra.Command{
		Use:   "init DIRECTORY",
		Short: "Write starter manifests",
		Long: `Init writes manifests that work on the sandbox as they are, and a JSON Schema
with which editors complete them. It overwrites nothing.`,
		Example: `  plumb init stack
  plumb apply --sandbox -f stack

  plumb init machines --cloud vsphere`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) != 1 || args[0] == "":
				return errors.New("name one directory for the manifests, as in: plumb init stack")
			case starters[cloud] == "":
				return fmt.Errorf("there is no cloud %q; use openstack or vsphere", cloud)
			}
			files, err := starterFiles(starters[cloud])
			if err != nil {
				return err
			}
			return a.writeNew(args[0], files)
		},
	}
	cmd.Flags().StringVar(&cloud, "cloud", "openstack", "`NAME`: openstack or vsphere")
	return cmd
}

func starterFiles(folder string) (map[string][]byte, error) {
	var text bytes.Buffer
	described := display.NewPrinter(&text, func(string) string { return "" })
	described.JSON(schema.ForManifests())
	err := described.Err()
	files := map[string][]byte{schemaFile: text.Bytes()}
	paths, _ := fs.Glob(examples.Starters, folder+"/*.yaml") // The pattern is valid.
	for _, path := range paths {
		text, unread := examples.Starters.ReadFile(path)
		files[filepath.Base(path)] = append([]byte("# yaml-language-server: $schema="+schemaFile+"\n"), text...)
		err = errors.Join(err, unread)
	}
	return files, err
}

func (a *app) writeNew(dir string, files map[string][]byte) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; name another directory", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := createFile(path, files[name]); err != nil {
			return err
		}
		a.stdout.Say("Wrote " + path)
	}
	a.stdout.Say("Try them with: plumb apply --sandbox -f " + dir)
	return nil
}

// createFile never overwrites a file, and leaves none if it fails: half a manifest may well be valid.
func createFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
