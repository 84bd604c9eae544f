package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// JSON is a JSON Schema, draft 7, which is what editors read. It has no counterpart of the rules in CEL.
type JSON struct {
	Dialect     string `json:"$schema,omitempty"`
	Description string `json:"description,omitempty"`

	Type []string          `json:"type,omitempty"`
	Enum []json.RawMessage `json:"enum,omitempty"`

	Properties    map[string]*JSON `json:"properties,omitempty"`
	Others        *others          `json:"additionalProperties,omitempty"`
	Required      []string         `json:"required,omitempty"`
	MinProperties *int             `json:"minProperties,omitempty"`
	MaxProperties *int             `json:"maxProperties,omitempty"`
	Items         *JSON            `json:"items,omitempty"`
	MinItems      *int             `json:"minItems,omitempty"`
	MaxItems      *int             `json:"maxItems,omitempty"`
	Minimum       *int             `json:"minimum,omitempty"`
	Maximum       *int             `json:"maximum,omitempty"`
	MinLength     *int             `json:"minLength,omitempty"`
	MaxLength     *int             `json:"maxLength,omitempty"`
	Pattern       string           `json:"pattern,omitempty"`

	AllOf []*JSON `json:"allOf,omitempty"`
	If    *JSON   `json:"if,omitempty"`
	Then  *JSON   `json:"then,omitempty"`
}

// others says what an object may hold beside its properties: the values of a map, or with none, nothing.
type others struct{ values *JSON }

func (o others) MarshalJSON() ([]byte, error) {
	if o.values == nil {
		return []byte("false"), nil
	}
	return json.Marshal(o.values)
}

// ForManifests describes a document of any kind that plan and the operator take.
func ForManifests() *JSON { return anyOf(definitions(), "Secret", "List") }

// ForStore describes a document of any kind that a cluster's state store keeps.
func ForStore() *JSON { return anyOf(storedDefinitions()) }

func anyOf(defined map[string]definition, unchecked ...string) *JSON {
	kinds := slices.Sorted(maps.Keys(defined))
	root := &JSON{
		Dialect: "http://json-schema.org/draft-07/schema#", Type: []string{Object}, Required: []string{"apiVersion", "kind"},
		Properties: map[string]*JSON{"apiVersion": {Type: []string{String}}, "kind": oneOf(slices.Concat(kinds, unchecked)...)},
	}
	for _, kind := range kinds {
		whole := defined[kind].root()
		root.AllOf = append(root.AllOf, &JSON{
			If: &JSON{Required: []string{"kind"}, Properties: map[string]*JSON{"kind": oneOf(kind)}},
			Then: &JSON{Description: whole.Description, Required: []string{"metadata", "spec"}, Others: &others{}, Properties: map[string]*JSON{
				"apiVersion": oneOf(defined[kind].apiVersion), "kind": {}, "status": {},
				"metadata": {Type: []string{Object}, Properties: map[string]*JSON{
					"name": {Type: []string{String}}, "namespace": {Type: []string{String}}, "labels": {}, "annotations": {},
				}},
				"spec": whole.Properties["spec"].json(),
			}},
		})
	}
	return root
}

func oneOf(words ...string) *JSON { return (&Node{Type: String, Enum: words}).json() }

func (n *Node) json() *JSON {
	if n == nil {
		return nil
	}
	j := &JSON{
		Description: n.Description, Required: n.Required, MinProperties: n.MinProperties, MaxProperties: n.MaxProperties,
		Items: n.Items.json(), MinItems: n.MinItems, MaxItems: n.MaxItems, Minimum: n.Minimum, Maximum: n.Maximum,
		MinLength: n.MinLength, MaxLength: n.MaxLength, Pattern: n.Pattern, Properties: map[string]*JSON{},
	}
	if n.Type == Quantity {
		j.Type = []string{String, Integer}
	} else if n.Type != "" {
		j.Type = []string{n.Type}
	}
	for _, value := range n.Enum {
		if n.Type == String {
			value = strconv.Quote(value)
		}
		j.Enum = append(j.Enum, json.RawMessage(value))
	}
	for name, field := range n.Properties {
		j.Properties[name] = field.json()
	}
	if len(n.Properties) > 0 || n.Values != nil {
		j.Others = &others{n.Values.json()}
	}
	return j
}
