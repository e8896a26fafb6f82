// Package limits has the error by which a simulation refuses work that would take minutes or all memory.
// Each limit counts work or objects, never time, so every machine refuses the same inputs. docs/input.md lists them.
package limits

import (
	"errors"
	"fmt"
)

type exceededError struct{ error }

// Errorf words a refusal. It should name the object or the flag, and the limit.
func Errorf(format string, args ...any) error { return exceededError{fmt.Errorf(format, args...)} }

// Exceeded reports whether an error is such a refusal.
func Exceeded(err error) bool { return errors.As(err, new(exceededError)) }
