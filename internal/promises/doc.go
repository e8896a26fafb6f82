// Package promises holds the tests that keep what earlier releases promised:
// the exported API, and that another module can import it.
package promises
