package manifest

import (
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// tokenize scans a document, and mends or refuses what the scanner reads
// otherwise than YAML, and so kubectl, does.
func tokenize(source string) (token.Tokens, error) {
	if err := checkDocument(source); err != nil {
		return nil, err
	}
	tokens := lexer.Tokenize(source)
	for _, t := range tokens {
		switch t.Type {
		case token.DoubleQuoteType:
			// The scanner skips a character after the quotes for each such tab.
			if strings.Contains(strings.TrimSpace(t.Origin), "\t") && strings.Contains(t.Value, "\t") {
				return nil, syntaxErrorf(t, `double quotes hold a tab; write it as \t`)
			}
		case token.LiteralType, token.FoldedType:
			if strings.Contains(t.Value, "-") && t.Next != nil {
				restoreTrailingSpaces(t.Next)
			}
		}
	}
	if err := checkExtent(tokens); err != nil {
		return nil, err
	}
	return joinColons(tokens), nil
}

// restoreTrailingSpaces mends the text of a |- or >- block, which is to lose
// only its final line breaks.
func restoreTrailingSpaces(block *token.Token) {
	if block.Type == token.CommentType && block.Next != nil {
		block = block.Next
	}
	if content := strings.TrimRight(block.Origin, " \n"); content != "" {
		spaces, _, _ := strings.Cut(block.Origin[len(content):], "\n")
		block.Value = strings.TrimRight(block.Value, " ") + spaces
	}
}

// joinColons mends {list: [2001:db8::1]}. Inside braces the scanner splits an
// item at its first colon, though only a colon before a space ends a key.
func joinColons(tokens token.Tokens) token.Tokens {
	var open []token.Type
	joined := tokens[:0]
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			open = open[:max(len(open)-1, 0)]
		case token.MappingValueType:
			inList := len(open) > 0 && open[len(open)-1] == token.SequenceStartType
			if !inList || !isPlain(t.Next) || !strings.HasPrefix(t.Next.Origin, t.Next.Value) {
				break
			}
			spelling := ":" + t.Next.Value
			if last := joined[len(joined)-1]; isPlain(last) {
				spelling, joined = last.Value+spelling, joined[:len(joined)-1]
			}
			t = token.String(spelling, spelling, t.Position)
			i++
		}
		joined = append(joined, t)
	}
	return joined
}

func isPlain(t *token.Token) bool {
	return t != nil && t.Indicator == token.NotIndicator && t.Type != token.InvalidType
}

// checkExtent refuses what is too deep or too wide to parse in good time.
func checkExtent(tokens token.Tokens) error {
	type block struct{ column, keys int }
	var blocks []block
	brackets := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingValueType:
			if brackets > 0 {
				continue
			}
			column, keys := t.Position.Column, 0
			if t.Type == token.MappingValueType && t.Prev != nil {
				column, keys = t.Prev.Position.Column, 1
			}
			for len(blocks) > 0 && blocks[len(blocks)-1].column >= column {
				if last := blocks[len(blocks)-1]; last.column == column {
					keys += last.keys
				}
				blocks = blocks[:len(blocks)-1]
			}
			if keys > maxKeys {
				return syntaxErrorf(t, "a mapping has more than %d keys; put --- between objects", maxKeys)
			}
			blocks = append(blocks, block{column, keys})
		}
		if brackets+len(blocks) > maxDepth {
			return syntaxErrorf(t, "values are nested more than %d deep; check that this is a manifest", maxDepth)
		}
	}
	return nil
}
