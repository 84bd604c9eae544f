package manifest

import (
	"encoding/base64"

	"plumb.dev/plumb/internal/object/schema"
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
	for _, f := range textFields(c.object.root.get("data")) {
		value, err := base64.StdEncoding.DecodeString(f.value.text)
		if err != nil {
			c.report(place{"data", f.line}, "a value is not base64; encode it, or move it to stringData")
			value = nil
		}
		data[f.key] = value
	}
	for _, f := range textFields(c.object.root.get("stringData")) {
		data[f.key] = []byte(f.value.text)
	}
	return data
}

func textFields(n *node) (fields []field) {
	if n == nil {
		return nil
	}
	for _, f := range n.fields {
		if f.value.shape == text {
			fields = append(fields, f)
		}
	}
	return fields
}
