//go:build browser

package report_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const (
	oddName = `</script><img src=x onerror="document.title='run'">`
	gkeDump = "../autoscaler/nodegroups/testdata/gke.yaml"
	// These are WebDriver's codes for keys.
	escape     = "\ue00c"
	arrowRight = "\ue014"
	arrowDown  = "\ue015"
	tab        = "\ue004"
)

// crowd has 400 workloads and more node groups than the page shows. The even ones fit no group, and web fits in part.
func crowd() string {
	var documents []string
	for i := range 32 {
		name := fmt.Sprintf("group-%d", i)
		if i == 1 {
			name = oddName
		}
		documents = append(documents, fmt.Sprintf("{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: %q}, spec: {maxSize: 20, pricePerHour: 30, "+
			"template: {labels: {team: t%d}, capacity: {cpu: 4, memory: 16Gi}}}}", name, i))
	}
	for i := range 399 {
		documents = append(documents, in.Deployment(fmt.Sprintf("app%03d", i), "2", []string{"5", "100m"}[i%2], fmt.Sprintf("nodeSelector: {team: t%d}", i%3)))
	}
	return join(append(documents, in.Deployment("web", "1100", "1", "nodeSelector: {team: t3}"))...)
}

func join(documents ...string) string { return "---\n" + strings.Join(documents, "\n---\n") }

func TestPageInABrowser(t *testing.T) {
	b := startBrowser(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browser)
	}{
		{"shop", shop}, {"GKE", gke}, {"400 workloads", crowded}, {"cells", cells}, {"header", header}, {"diff", diff}, {"compare", compare},
		{"holds", holds}, {"exact search", exactSearch}, {"back", back}, {"a diff that helps", helpfulDiff}, {"out of stock", outOfStock},
		{"cut tables", cutTables}, {"keyboard", keyboard}, {"nodes", nodes}, {"marks", nodeMarks}, {"5,000 nodes", manyNodes},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, b) })
	}
}

func shop(t *testing.T, b *browser) {
	b.open(t, "", "--example", "shop", "--until-stable", "--autoscaler-version", "1.33")
	assert.Equal(t, "Fail: no node for 2 pods of shop/search", b.text(t, "#status.bad h1"))
	assert.Equal(t, []string{"gpu +2 0 → 2 2 11.34", "large +3 0 → 3 10 2.31"}, b.texts(t, "#growth tbody tr"))
	assert.Regexp(t, "^Input the example shop Flags .*--until-stable.* Release Cluster Autoscaler 1.33 Time none in the input$", b.text(t, "#origin"))
	for _, part := range []string{"#origin", "#growth", ".stuck"} {
		assert.True(t, b.inView(t, part), part)
	}
	assert.Equal(t, "Fix raise the maxSize of gpu from 2 to 3", b.text(t, ".fix.good"))
	assert.Contains(t, b.texts(t, ".fix.warn"), "Fix lower the pod's cpu request to 15 (to run on large; weakens the pod)")
	assert.Equal(t, []string{"Nodes 0 → 5", "Pending pods 33 → 3", "Added cost an hour 0.00 → 13.65"}, b.texts(t, ".steps figcaption"))
	for _, want := range []string{"9,964.50 a month", "1 taken by DaemonSet log-shipper", "it would fit, but its size is 2", "100% of GPUs", "lost at least-waste"} {
		assert.Contains(t, b.text(t, "body"), want)
	}
	reads(t, b)

	assert.NotContains(t, b.text(t, "body"), "requested: 3 of large", "it is folded away")
	b.run(t, `addEventListener("beforeprint", () => (window.printed = document.body.innerText))`)
	pdf, err := base64.StdEncoding.DecodeString(b.devTools(t, "Page.printToPDF", map[string]any{"preferCSSPageSize": true}).(map[string]any)["data"].(string))
	require.NoError(t, err)
	assert.Regexp(t, `/MediaBox \[0 0 59[45]\.?\d* 84[12]`, regexp.MustCompile(`/MediaBox .*`).FindString(string(pdf)), "the paper is A4")
	assert.Contains(t, b.run(t, `return window.printed`), "requested: 3 of large")
}

func gke(t *testing.T, b *browser) {
	b.open(t, "", "-f", gkeDump)
	assert.Contains(t, b.text(t, "#origin"), gkeDump)
	assert.Contains(t, b.text(t, "#origin"), "Time 2026-03-02")
	assert.True(t, b.inView(t, "#growth"))
	columns := b.texts(t, ".matrix thead [scope]")
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(columns))), 4, "the names tell the groups apart")
	assert.Contains(t, b.text(t, "#growth"), columns[0]+" +2 0 → 2 3")
	assert.NotContains(t, b.run(t, `return document.body.textContent`), "googleapis")
	reads(t, b)
	b.search(t, "kube-proxy-0")
	assert.Contains(t, b.text(t, "#found"), "3 pods running in the input (kube-system/kube-proxy-0 among them); not pending: bound to gke-prod-")
}

func crowded(t *testing.T, b *browser) {
	assert.Less(t, b.open(t, crowd(), "-f", "-", "--until-stable"), 1_200_000)
	assert.Equal(t, "1,420 pods without a node", b.text(t, "main > :first-child h2"))
	assert.Len(t, b.texts(t, ".stuck"), 201)
	assert.True(t, b.inView(t, "#growth") && b.inView(t, ".stuck"))
	assert.Equal(t, []string{"1,020 pods unschedulable", "80 pods triggered a scale-up"}, b.texts(t, ".matrix tr:nth-child(-n+2) small[class]"))
	shown := b.texts(t, ".matrix .name")
	require.Len(t, shown, 202+150)
	assert.Contains(t, b.text(t, "#matrix > p"), "Not shown: 49 rows of pods that are not stuck, which the search finds. Not shown: 2 node groups")
	assert.EqualValues(t, 0, b.run(t, `return document.images.length`), "a name became markup")

	b.click(t, ".matrix tr:nth-child(20) td")
	assert.Regexp(t, `^default/app\d+ on group-3: its nodeSelector needs team=t`, b.text(t, "#detail"))
	told := ""
	for _, keys := range []string{"", arrowRight, arrowRight, arrowRight, strings.Repeat(arrowRight, 12) + strings.Repeat(arrowDown, 9)} {
		b.press(t, ".chosen", keys)
		assert.True(t, b.inView(t, "#detail") && b.inView(t, ".chosen"))
		told += b.text(t, "#detail")
	}
	assert.Contains(t, told, " on "+oddName+": ")

	b.search(t, "web-1099")
	assert.Empty(t, b.texts(t, "#detail"), "the chosen row is hidden")
	assert.Equal(t, "default/web\ndefault/web", b.text(t, ".stuck h3, .matrix .name"))
	b.press(t, ".matrix", arrowDown)
	assert.Contains(t, b.text(t, "#detail"), "default/web on group-3: it would fit, but its size is 20")
	b.press(t, ".chosen", escape)
	assert.Empty(t, b.texts(t, "#detail"))
	cut := 1
	for slices.Contains(shown, fmt.Sprintf("default/app%03d", cut)) {
		cut += 2
	}
	b.search(t, fmt.Sprintf("APP%03d-1", cut))
	assert.Equal(t, "1 match", b.text(t, "#matches"))
	assert.Contains(t, b.text(t, "#found"), fmt.Sprintf("default/app%03d: 2 pods triggered a scale-up (default/app%03[1]d-1 among them); placed on", cut))
	b.search(t, "absent")
	assert.Equal(t, "Nothing matches “absent”.", b.text(t, "#matches"))
	b.search(t, " ")
	reads(t, b)
}

func cells(t *testing.T, b *browser) {
	b.open(t, join(in.Group("g", "4", "maxSize: 2"), in.Deployment("web", "3", "4", "")), "-f", "-")
	assert.Equal(t, "1 pod deferred", b.text(t, ".matrix tr:has(.held) small[class]"))
	assert.Contains(t, b.text(t, ".held"), "no node it would fit, but gets no node")
	assert.Empty(t, b.texts(t, ".fits"))

	b.open(t, join(in.Group("small", "2", "maxSize: 9"), in.Group("big", "64", "maxSize: 9"),
		in.Pod("job-0", "1", "", ""), in.Pod("job-1", "20", "", ""), in.Pod("job-2", "20", "", "")), "-f", "-", "--expander", "most-pods")
	assert.Equal(t, []string{"default/job 2 pods triggered a scale-up cpu 20", "default/job-0 1 pod triggered a scale-up cpu 1"}, b.texts(t, ".matrix tbody th"))
	assert.Len(t, b.texts(t, ".matrix tr:first-child .no"), 1)
	assert.Len(t, b.texts(t, ".matrix tr:last-child .fits"), 1)
}

func header(t *testing.T, b *browser) {
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: train, labels: {kueue.x-k8s.io/queue-name: absent}},
  spec: {suspend: true, template: {spec: {containers: [{name: main}]}}}}`
	const queue = `{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: other}, spec: {clusterQueue: other}}`
	const clusterQueue = `{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: other}, spec: {namespaceSelector: {}}}`
	b.open(t, join(in.Group("g", "4", "maxSize: 2"), queue, clusterQueue, job), "-f", "-")
	assert.Equal(t, "Fail: the queued Job default/train can never run", b.text(t, "#status.bad h1"))
	assert.Contains(t, b.text(t, "#jobs tr.bad"), "Inadmissible")

	b.open(t, "", "--example", "expander-tie", "--until-stable", "--runs", "4")
	assert.NotEmpty(t, b.text(t, "#status.good"))
	assert.Contains(t, b.text(t, "#timeline"), "where the 4 runs end")
	assert.NotEmpty(t, b.texts(t, ".steps path.runs"))
}

func diff(t *testing.T, b *browser) {
	b.open(t, "", "diff", "--example", "shop", "--scale", "deployment/shop/web=200", "--until-stable")
	assert.Equal(t, "Fail: no node for 20 pods of shop/web", b.text(t, "#status.bad h1"))
	assert.Contains(t, b.text(t, "#status"), "+9,482.70 a month for good, 27 more nodes, 20 more unschedulable pods")
	assert.Contains(t, b.text(t, "#origin"), "--scale=deployment/shop/web=200")
	assert.Contains(t, b.texts(t, ".stuck")[0], "shop/web 20 pods unschedulable held by a limit by this change")
	assert.Contains(t, b.texts(t, "tr"), "Settled cost a month 9,964.50 19,447.20 +9,482.70")
	reads(t, b)

	const roll = "../cli/testdata/cases/time-roll-fits-nowhere"
	b.open(t, "", "diff", "-f", roll+".yaml", "--with", roll+".change.yaml", "--until-stable")
	assert.Contains(t, b.text(t, "#origin"), roll+".yaml; with "+roll+".change.yaml")
	assert.Regexp(t, `^default/\w+ Stuck 6 4 `, b.text(t, "#rollouts tr.bad"))
}

func compare(t *testing.T, b *browser) {
	b.open(t, "", "compare", "--example", "shop")
	assert.Equal(t, "Of 5 expanders, none does better than least-waste", b.text(t, "h1"))
	assert.Regexp(t, `price 9 152 608 8 14.00 [\d,.]+ 29% 3 2 general \+7, gpu \+2`, b.text(t, "tr"))
	assert.Empty(t, b.texts(t, ".bad"), "no expander does worse than another")
	reads(t, b)

	b.open(t, "", "compare", "-f", "../cli/testdata/cases/cloud-which-type.yaml", "--instance-types", "r6i.2xlarge,c6i.2xlarge")
	assert.Equal(t, "c6i.2xlarge ranks first of 2 instance types", b.text(t, "h1"))
	assert.Regexp(t, `Prices: AWS on demand in USD, us-east-1, \d{4}-`, b.text(t, "#notes"))
}

// reads holds the open page to what every one owes: on a phone in the dark, on A4, and then in a wide window again.
func reads(t *testing.T, b *browser) {
	const a4 = 688 // Within its margins, in CSS pixels.
	const clipped = `return [...document.querySelectorAll(%q)].filter((e) => %s).map((e) => e.tagName + " in " + e.closest("[id]")?.id)`
	assert.NotRegexp(t, `(^|\s)1 (pods|nodes|rows|cores|GPUs|new nodes|stuck pods)\b|\s\d{4,} (pods|nodes|pending)`, b.text(t, "#status, #growth, h2, .pill, .matrix tbody th"))
	b.emulate(t, "screen", "dark", 390)
	assert.Empty(t, b.run(t, fmt.Sprintf(clipped, "html, :is(#growth, #stuck, #matrix) .scroll", "e.scrollWidth > e.clientWidth")), "at 390 px")
	assert.GreaterOrEqual(t, b.run(t, lowestContrast), 4.5, "dark")
	b.emulate(t, "print", "light", a4)
	b.run(t, `dispatchEvent(new Event("beforeprint"))`)
	assert.Empty(t, b.run(t, fmt.Sprintf(clipped, "html, .scroll, dd, details",
		`e.scrollWidth > e.clientWidth || e.tagName !== "HTML" && e.scrollHeight > e.clientHeight + 1 || e.open === false`)), "in print")
	b.run(t, `dispatchEvent(new Event("afterprint"))`)
	b.emulate(t, "screen", "light", 1280)
	assert.GreaterOrEqual(t, b.run(t, lowestContrast), 4.5, "light")
}

// lowestContrast is the WCAG ratio of the least legible text.
const lowestContrast = `
const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
  .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
  .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
const ground = (e) => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? ground(e.parentElement) : getComputedStyle(e).backgroundColor;
return Math.min(...[...document.body.querySelectorAll(":not(tr:nth-child(n+9) *, .stuck:nth-child(n+9) *)")].filter((e) => e.checkVisibility() && e.innerText).map((e) => {
  const ratio = luminance(getComputedStyle(e).color) / luminance(ground(e));
  return Math.max(ratio, 1 / ratio);
}));`
