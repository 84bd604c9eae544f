package manifest

import (
	"encoding/base64"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/yamldoc"
)

const secretKind = "Secret"

var secretSchema = &schema.Node{
	Type:     schema.Object,
	Required: []string{"metadata"},
	Properties: map[string]*schema.Node{
		"apiVersion": ignored, "kind": ignored, "type": ignored, "immutable": ignored,
		"metadata":   metadataSchema,
		"data":       textByKey,
		"stringData": textByKey,
	},
}

// secret checks a Secret and returns its data. As in Kubernetes, stringData
// wins over data.
func (c *checker) secret() map[string][]byte {
	c.check(secretSchema)
	data := map[string][]byte{}
	for _, f := range textFields(c.object.root.Get("data")) {
		value, err := base64.StdEncoding.DecodeString(f.Value.Text)
		if err != nil {
			c.report(location{"data", f.Line}, "a value is not base64; encode it, or move it to stringData")
			value = nil
		}
		data[f.Key] = value
	}
	for _, f := range textFields(c.object.root.Get("stringData")) {
		data[f.Key] = []byte(f.Value.Text)
	}
	return data
}

func textFields(n *yamldoc.Node) (fields []yamldoc.Field) {
	for _, f := range n.Entries() {
		if f.Value.Shape == yamldoc.String {
			fields = append(fields, f)
		}
	}
	return fields
}
