package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/safefile"
)

func (a *app) editCommand() *cobra.Command {
	var ofCluster, ofGroup clusterOptions
	cluster := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Change a stored Cluster",
		Example: `  plumb edit cluster

  # Setting a list adds to it, so to replace one, unset it too
  plumb edit cluster --unset spec.sshAccess --set spec.sshAccess=192.0.2.0/24`,
	}
	ofCluster.addEdits(cluster)
	group := &cobra.Command{
		Use:     "instancegroup NAME",
		Aliases: groupAliases,
		Short:   "Change a stored instance group",
		Example: `  plumb edit instancegroup nodes-az1
  plumb edit ig nodes-az1 --set spec.additionalSecurityGroups=monitoring`,
		Args: oneGroup,
	}
	ofGroup.addEdits(group)

	return parentCommand(&cobra.Command{
		Use:   "edit",
		Short: "Change a stored cluster or instance group",
		Long: `Edit opens $EDITOR on a stored manifest, or changes the fields that --set and
--unset name. It does not touch the cloud; plumb update cluster does.`,
		Example: "  plumb edit ig nodes-az1 --set spec.minSize=3 --set spec.maxSize=3",
	}, a.clusterCommand(&ofCluster, cluster, func(j *clusterJob, ctx context.Context, args []string) error {
		stored, err := j.load(ctx, j.env.LoadOwn, args...)
		if err != nil {
			return err
		}
		return j.edit(ctx, stored, stored.Document(clusterKind, stored.Name))
	}), a.clusterCommand(&ofGroup, group, func(j *clusterJob, ctx context.Context, args []string) error {
		stored, err := j.load(ctx, j.env.LoadOwn)
		if err != nil {
			return err
		}
		d, err := ops.Group(stored, args[0])
		if err != nil {
			return err
		}
		return j.edit(ctx, stored, d)
	}))
}

func (j *clusterJob) edit(ctx context.Context, stored *store.Cluster, d store.Document) (err error) {
	if len(j.set)+len(j.unset) == 0 {
		return j.editByHand(ctx, stored, d)
	}
	if d.Text, err = spec.Edit(d.Kind, d.Text, j.set, j.unset); err != nil {
		return err
	}
	edited, err := parseAs(d, spec.FileOf(d.Kind, d.Name))
	if err != nil {
		return err
	}
	return j.revise(ctx, stored, edited)
}

// parseAs reads a text that has to hold the one object that it is meant to be.
func parseAs(d store.Document, file string) (manifest.Object, error) {
	objects, problems := manifest.ParseStored(manifest.File{Name: file, Text: d.Text})
	if len(problems) > 0 {
		return manifest.Object{}, problems
	}
	problem := manifest.Problem{Position: manifest.Position{File: file, Line: 1}}
	switch {
	case len(objects) != 1:
		problem.Message = fmt.Sprintf("there are %d manifests here; keep the one of %s/%s", len(objects), d.Kind, d.Name)
	case objects[0].Kind != d.Kind:
		problem.Position, problem.Message = objects[0].Position("kind"), "the kind cannot change; keep "+d.Kind
	case objects[0].Name != d.Name:
		problem.Position, problem.Message = objects[0].Position("metadata.name"), "the name cannot change; keep "+d.Name
	default:
		return objects[0], nil
	}
	return manifest.Object{}, manifest.Problems{problem}
}

// editByHand opens the editor until its text is stored, or the user gives up. Text that is not stored is kept in a file.
func (j *clusterJob) editByHand(ctx context.Context, stored *store.Cluster, d store.Document) error {
	editor := cmp.Or(j.Getenv("PLUMB_EDITOR"), j.Getenv("KOPS_EDITOR"), j.Getenv("VISUAL"), j.Getenv("EDITOR"))
	if editor == "" && !display.IsTerminal(j.In) {
		return errors.New("there is no terminal to open an editor on; use --set and --unset, or set EDITOR")
	}
	file, err := os.CreateTemp("", "plumb-"+d.Name+"-*.yaml")
	if err != nil {
		return err
	}
	path, original := file.Name(), d.Text
	if err := file.Close(); err != nil {
		return err
	}

	var refused manifest.Problems
	for {
		text, err := j.runEditor(cmp.Or(editor, "vi"), path, errorComments(refused, path)+d.Text)
		switch {
		case err != nil:
			return fmt.Errorf("%w\nnothing was stored; the text is in %s", err, path)
		case strings.TrimSpace(text) == "":
			j.stdout.Say("The text is empty, so nothing has changed.")
			return os.Remove(path)
		case refused != nil && text == d.Text:
			return keepDraft(refused, path, text, original)
		}
		d.Text = text
		edited, err := parseAs(d, path)
		if err == nil {
			err = j.revise(ctx, stored, edited)
		}
		if err == nil {
			return os.Remove(path)
		}
		refused, _ = errors.AsType[manifest.Problems](err)
		if refused == nil {
			return keepDraft(err, path, text, original)
		}
	}
}

// keepDraft leaves the user's text, without the remarks, where the lines of an error are right.
func keepDraft(why error, path, text, original string) error {
	if text == original {
		return errors.Join(why, os.Remove(path))
	}
	return errors.Join(why, safefile.Write(path, []byte(text)), fmt.Errorf("nothing was stored; your text is in %s", path))
}

// errorCommentPrefix begins the lines that Plumb puts above a refused text, and takes off again.
const errorCommentPrefix = "#!"

// errorComments counts itself into the lines that it names.
func errorComments(problems manifest.Problems, path string) string {
	if len(problems) == 0 {
		return ""
	}
	lines := []string{"Nothing was stored. Correct the text and save it, or leave it as it is to give up."}
	for _, p := range problems {
		if p.Position.File == path {
			p = manifest.Problem{Object: fmt.Sprint("line ", p.Position.Line+len(problems)+1), Message: p.Message}
		}
		lines = append(lines, strings.ReplaceAll(p.Error(), "\n", " "))
	}
	return errorCommentPrefix + " " + strings.Join(lines, "\n"+errorCommentPrefix+" ") + "\n"
}

// runEditor returns the text as the user has left it, less the remarks.
func (j *clusterJob) runEditor(editor, path, text string) (string, error) {
	if err := safefile.Write(path, []byte(text)); err != nil {
		return "", err
	}
	// As with git, the variable is a shell's command, which may have arguments.
	cmd := exec.Command("sh", "-c", editor+` "$1"`, "editor", path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = j.In, j.Out, j.Err
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor (%s) failed: %w", editor, err)
	}
	files, problems := manifest.Read([]string{path}, nil)
	if len(problems) > 0 {
		return "", problems
	}
	for text = files[0].Text; strings.HasPrefix(text, errorCommentPrefix); {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, nil
}
