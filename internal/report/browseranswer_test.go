//go:build browser

package report_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func holds(t *testing.T, b *browser) {
	b.open(t, join(in.Group("g", "4", "maxSize: 1"), in.Deployment("many", "9", "4", ""), in.Deployment("huge", "2", "5", "")), "-f", "-", "--until-stable")
	assert.Equal(t, []string{"no group can run: 2", "held by a limit: 8"}, b.texts(t, ".kinds .hold"))
	assert.Equal(t, []string{"default/huge", "no group can run", "default/many", "held by a limit"}, b.texts(t, ".stuck h3, .stuck .hold"))

	b.open(t, join(in.Group("g", "4", "maxSize: 9"), in.Deployment("many", "9", "4", ""), in.Deployment("huge", "2", "5", "")), "-f", "-", "--until-stable", "--max-nodes-total", "2")
	assert.Equal(t, []string{"no group can run: 2", "held by a limit: 7"}, b.texts(t, ".kinds .hold"))
}

// namesakes has a pod whose name begins that of a larger workload's pods.
func namesakes() string {
	return join(in.Group("g", "4", "maxSize: 9"), in.Deployment("web-10", "3", "5", ""), in.Pod("web-1", "1", "", ""))
}

func exactSearch(t *testing.T, b *browser) {
	b.open(t, namesakes(), "-f", "-")
	for _, name := range []string{"web-1", "default/web-1"} {
		b.search(t, name)
		assert.Equal(t, []string{"default/web-1"}, b.texts(t, ".stuck h3, .matrix .name"))
	}
	assert.Equal(t, "Show 1 partial match", b.text(t, "#widen"))
	b.click(t, "#widen")
	assert.Equal(t, []string{"default/web-10", "default/web-10", "default/web-1"}, b.texts(t, ".stuck h3, .matrix .name"))
}

func back(t *testing.T, b *browser) {
	shows := func(typed string, rows int) {
		assert.Equal(t, typed, b.run(t, `return document.getElementById("filter").value`))
		assert.Len(t, b.texts(t, ".matrix .name"), rows)
	}
	b.open(t, namesakes(), "-f", "-")
	b.click(t, `a[href="#matrix"]`)
	b.search(t, "web-1")
	b.call(t, "/back", map[string]any{})
	shows("", 2)
	b.call(t, "/forward", map[string]any{})
	shows("web-1", 1)

	b.call(t, "/url", map[string]any{"url": "about:blank"})
	b.call(t, "/back", map[string]any{})
	shows("web-1", 1)
	b.call(t, "/refresh", map[string]any{})
	shows("web-1", 1)
}

func helpfulDiff(t *testing.T, b *browser) {
	b.open(t, "", "diff", "--example", "shop", "--scale", "deployment/shop/web=2")
	assert.NotEmpty(t, b.text(t, "#status.good"))
	assert.Empty(t, b.texts(t, "main :is(.stuck, tr) .bad, tr.bad"))
	assert.Equal(t, "3 pods without a node after the change, and 3 before it", b.text(t, "#stuck h2"))
	assert.NotContains(t, b.text(t, "#stuck"), "by this change")
	assert.Contains(t, b.texts(t, "tr"), "Settled cost an hour 13.65 11.72 -1.93")
	assert.NotContains(t, b.text(t, "#growth"), "before")

	b.open(t, "", "diff", "--example", "shop", "--scale", "deployment/shop/search=5")
	assert.Contains(t, b.texts(t, ".stuck")[0], "5 pods unschedulable no group can run by this change (2 before the change)")
}

func outOfStock(t *testing.T, b *browser) {
	b.open(t, join(in.Group("small", "4", "maxSize: 9"), in.Group("big", "8", "maxSize: 9"), in.Pod("web", "4", "", "")), "-f", "-", "--until-stable", "--out-of-stock", "small")
	assert.Empty(t, b.texts(t, ".fits"))
	assert.Equal(t, "out of stock it would fit, but the group is out of stock", b.text(t, ".held"))
}

func cutTables(t *testing.T, b *browser) {
	const signs = `return new Promise((done) => requestAnimationFrame(() => setTimeout(() => done([...document.querySelectorAll(".scroll")].map(
  (e) => [e.scrollWidth > e.clientWidth, getComputedStyle(e, "::before").content.includes("Scroll"), e.tabIndex === 0])))))`
	b.open(t, "", "compare", "--example", "shop")
	b.emulate(t, "screen", "light", 390)
	assert.Equal(t, []any{[]any{true, true, true}}, b.run(t, signs))
	b.emulate(t, "screen", "light", 1280)
	assert.Equal(t, []any{false, false}, b.run(t, signs).([]any)[0].([]any)[:2])
}

func keyboard(t *testing.T, b *browser) {
	documents := []string{in.Deployment("a", "2", "1", ""), in.Deployment("b", "1", "1", "")}
	for i := range 6 {
		documents = append(documents, in.Group(fmt.Sprint("g", i), "4", "maxSize: 9"))
	}
	b.open(t, join(documents...), "-f", "-")
	const place = `return [document.activeElement.parentElement.rowIndex, document.activeElement.cellIndex]`
	b.press(t, ".matrix", arrowDown+arrowDown+arrowRight+arrowRight)
	assert.Equal(t, []any{2.0, 3.0}, b.run(t, place))

	b.press(t, ".chosen", escape+arrowRight)
	assert.Equal(t, []any{2.0, 4.0}, b.run(t, place), "after Escape")
	b.click(t, "h1")
	b.press(t, ".picture", tab)
	assert.Equal(t, []any{2.0, 4.0}, b.run(t, place), "after a visit elsewhere")
}

func nodes(t *testing.T, b *browser) {
	const pinned = `annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}`
	input := join(in.Group("g", "4", "maxSize: 9"), in.Group("big", "8", "maxSize: 9"), in.Nodes("g", "full", "idle", "pinned"),
		in.Running("busy", "4", "", "", "full"), in.Running("cache", "1", pinned, "", "pinned"), in.Pod("large", "6", "", ""))
	b.open(t, input, "-f", "-", "--until-stable")
	assert.Equal(t, []string{"1 node blocked from removal", "1 node removed", "1 node added"}, b.texts(t, ".legend"))
	assert.Equal(t, []any{"tile added 75%", "tile blocked 25%", "tile removed 0%", "tile  100%"},
		b.run(t, `return [...document.querySelectorAll(".picture .tile")].map((e) => e.className + " " + e.style.getPropertyValue("--fill"))`))

	b.click(t, ".picture .blocked")
	assert.Regexp(t, `^pinned: Pods request 25% of cpu.* stays\. BlockedByPod .*default/cache-0`, b.text(t, "#detail"))
	b.press(t, ".chosen", arrowRight)
	assert.Regexp(t, `^idle: .* removes it after 10m`, b.text(t, "#detail"))
	b.search(t, "full")
	assert.Len(t, b.texts(t, ".picture .tile"), 1)
	b.search(t, " ")
	reads(t, b)
}

func nodeMarks(t *testing.T, b *browser) {
	b.open(t, "", "--example", "fits-upcoming", "--until-stable")
	assert.Equal(t, "1 node added", b.text(t, ".legend:has(.added)"), "not those that were on their way")

	const shop = "../../docs/planning/shop.yaml"
	b.open(t, "", "-f", shop, "--outage", "topology.kubernetes.io/zone=a", "--until-stable")
	assert.Equal(t, "2 nodes unready", b.text(t, ".legend:has(.unready)"))

	b.open(t, "", "-f", shop, "--lose-nodes", "topology.kubernetes.io/zone=a", "--until-stable")
	b.click(t, ".picture .removed")
	assert.Regexp(t, `^a\d: It is lost\.$`, b.text(t, "#detail"))
}

func manyNodes(t *testing.T, b *browser) {
	input := join(in.Args("--max-nodes-per-scaleup=5000"), in.Group("g", "4", "maxSize: 5000"), in.Deployment("web", "5000", "4", ""))
	assert.Less(t, b.open(t, input, "-f", "-"), 1_000_000)
	assert.Equal(t, "5,000 nodes added", b.text(t, ".legend"))
	b.press(t, ".picture", arrowDown+arrowDown+arrowRight)
	assert.True(t, b.inView(t, ".chosen"))
	assert.Contains(t, b.text(t, "#detail"), "A new node of g: Pods request 100% of cpu")
}
