package client

import (
	"encoding/base64"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	redacted        = "[redacted]"
	maxReasonRunes  = 400
	maxMessageRunes = 700
	// shortSecret is the length below which a secret could well be part of an innocent word.
	shortSecret = 6
)

// secrets are the texts that must not come back in an error.
type secrets []string

var secretInRequest = regexp.MustCompile(`"(?:user_data|adminPass)":("(?:[^"\\]|\\.)*")`)

// secretsOf returns the session's secrets and those that c carried.
func (s *Service) secretsOf(c *call) secrets {
	all := append(slices.Clone(s.link.secrets), c.token)
	for _, match := range secretInRequest.FindAllSubmatch(c.body, -1) {
		value, _ := strconv.Unquote(string(match[1]))
		plain, _ := base64.StdEncoding.DecodeString(value)
		all = append(all, value, string(plain))
	}
	return all
}

var (
	// Nova and Cinder put the offending object in the middle of a schema error. The reason follows it.
	quotedObject = regexp.MustCompile(`(?s)Value: \{.*\}\. `)
	secretMember = regexp.MustCompile(`(?i)((?:user_data|adminPass|password|secret)\\?["']: *u?\\?["'])[^"']*`)
	encodedRun   = regexp.MustCompile(`[\w+/=-]{16,}`)

	htmlPage   = regexp.MustCompile(`(?i)<(!doctype|html|head|body|h1|br|p)\b[^<>]*>`)
	htmlHidden = regexp.MustCompile(`(?is)<head\b.*?</head>|<script\b.*?</script>|<style\b.*?</style>|<!--.*?-->`)
	htmlTag    = regexp.MustCompile(`<[^<>]*>`)
)

// clean makes text from the other side fit to show: no secret, no markup, one short line.
func (s secrets) clean(text string) string {
	text = s.hide(text)
	text = quotedObject.ReplaceAllString(text, "")
	if htmlPage.MatchString(text) {
		text = html.UnescapeString(htmlTag.ReplaceAllString(htmlHidden.ReplaceAllString(text, " "), " "))
	}
	// Again, because dropping markup and control characters can bring a secret's pieces together.
	text = s.hide(printable(text))
	return shorten(secretMember.ReplaceAllString(text, "${1}"+redacted), maxReasonRunes)
}

func (s secrets) hide(text string) string {
	for _, secret := range s {
		switch {
		case secret == "":
		case len(secret) < shortSecret:
			word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(secret, "\uFFFD")) + `(\W|$)`)
			text = word.ReplaceAllString(text, "${1}"+redacted+"${2}")
		default:
			quoted := strconv.QuoteToASCII(secret)
			text = strings.NewReplacer(secret, redacted, quoted[1:len(quoted)-1], redacted).Replace(text)
		}
	}
	// The other side may have cut a long secret short before quoting it.
	return encodedRun.ReplaceAllStringFunc(text, func(run string) string {
		if slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(secret, run) }) {
			return redacted
		}
		return run
	})
}

func oneLine(text string) string { return shorten(printable(text), maxMessageRunes) }

// printable folds white space and drops whatever could steer a terminal.
func printable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, text)
	return strings.Join(strings.Fields(text), " ")
}

// shorten cuts from the middle, since a long message tends to end with its reason.
func shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	tail := limit / 3
	return string(runes[:limit-tail-3]) + " … " + string(runes[len(runes)-tail:])
}
