package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// number keeps at most two decimals.
func number(value float64) string { return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64) }

// money shows cents, and smaller change only where there is some.
func money(value float64) string {
	return strings.TrimSuffix(strings.TrimSuffix(strconv.FormatFloat(value, 'f', 4, 64), "0"), "0")
}

func percent(share float64) string { return strconv.FormatFloat(share*100, 'f', 0, 64) + "%" }

// inCurrency drops the cents of a large amount, and of a whole one.
func inCurrency(value float64, currency string) string {
	amount := math.Abs(value)
	decimals := 2
	if amount >= 100 || amount == math.Trunc(amount) {
		decimals = 0
	}
	text := figures(strconv.FormatFloat(amount, 'f', decimals, 64))
	if currency == instances.USD {
		text = "$" + text
	} else {
		text += " " + currency
	}
	if value < 0 {
		return "-" + text
	}
	return text
}
