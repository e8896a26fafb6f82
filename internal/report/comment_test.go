package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func commentOn(t *testing.T, documents ...string) string {
	var text strings.Builder
	require.NoError(t, NewDocument(in.Run(t, documents...)).Markdown(&text))
	return text.String()
}

func TestAnAmountHasItsCurrency(t *testing.T) {
	for amount, want := range map[float64]string{280.32: "$280", 12: "$12", 7.3: "$7.30", -1408.9: "-$1,409"} {
		assert.Equal(t, want, inCurrency(amount, "USD"))
	}

	const euros = "{apiVersion: scaleupsim/v1, kind: PriceList, metadata: {name: own}, spec: {currency: eur}}"
	comment := commentOn(t, euros, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 2, pricePerHour: 2"), in.Pod("web", "3", "", ""))
	assert.Regexp(t, `\A\*\*Passes: all pods run after 10s; the cluster settles at 1,460 EUR a month\*\*\n`, comment)
}

func TestProseKeepsUsersTextInCode(t *testing.T) {
	var m markdown
	for text, want := range map[string]string{
		"no node for 2 pods (deferred), 80% of them.": "no node for 2 pods (deferred), 80% of them.",
		"(shop/api), @all #1 GH-1 :+1: a.example":     "(`shop/api`), `@all` `#1` `GH-1` `:+1`: `a.example`",
		"</details> **x** [a](b) a`b":                 "`</details>` `**x**` `[a](b`) `` a`b ``",
		"one\n\n# two":                                "`one\\n\\n#` two",
	} {
		assert.Equal(t, want, m.prose(text))
	}
}

func TestWorkloadsWithOneCauseAndFixShareAnItem(t *testing.T) {
	comment := commentOn(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 0"), in.Deployment("a", "1", "1", ""), in.Deployment("b", "1", "1", ""))
	visible, _, _ := strings.Cut(comment, "<details>")
	assert.Contains(t, visible, "- `default/a`, `default/b`: no node for 2 pods\n  - Cause: node group g: its size is 0, and its maxSize is 0\n  - Fix: raise the maxSize of g from 0 to 1\n")
	assert.Equal(t, 2, strings.Count(comment, "raise the maxSize"), "once above the fold, and once below")
}

func TestACommentFitsGitHubAndSaysWhatItLeftOut(t *testing.T) {
	var documents []string
	for i := range 30 {
		documents = append(documents, in.Group(fmt.Sprint("g", i), fmt.Sprint(i+1), "maxSize: 1"))
		terms := strings.Repeat(strings.Repeat("x", 60)+", ", 60)
		affinity := fmt.Sprintf("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [%s v%d]}]}]}}}", terms, i)
		documents = append(documents, in.Deployment(fmt.Sprint("app", i), "1", "1", affinity))
	}
	comment := commentOn(t, documents...)
	assert.Less(t, len(comment), 61_000)
	assert.Contains(t, comment, "- and 10 more, which")
	assert.Regexp(t, `</details>\n\nLeft out, to fit a comment: the last \d+ lines\. .*\n\n<!-- scaleupsim -->\n\z`, comment)
}
