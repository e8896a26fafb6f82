package manifest

import (
	"fmt"
	"strconv"
	"strings"
)

// Position is a place in the input. Line is 0 where there is none.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Problem is something wrong with the input. All but Message may be empty.
type Problem struct {
	Position
	Object, Field, Message string
}

func (p Problem) Error() string {
	var parts []string
	for _, part := range []string{p.String(), p.Object, p.Field, p.Message} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ": ")
}

// MaxProblems is how many problems are worth reading at once.
const MaxProblems = 20

// Problems is an error with one line for each problem.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, 0, MaxProblems+1)
	for _, problem := range p[:min(len(p), MaxProblems)] {
		lines = append(lines, problem.Error())
	}
	if len(p) > MaxProblems {
		lines = append(lines, fmt.Sprintf("and at least %d more", len(p)-MaxProblems))
	}
	return strings.Join(lines, "\n")
}

// Err is nil when there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}
