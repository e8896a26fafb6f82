// Package cli is the simulate command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/term"
	"k8s.io/klog/v2"

	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/report"
)

// The exit codes.
const (
	exitOK          = 0
	exitTripped     = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// Streams are a command's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// plugin is what kubectl calls the program, if it runs as a plugin.
	plugin string
	// progress is nil unless Err is a terminal.
	progress *progressLine
}

// Main runs the process's own command line, and returns its exit code.
func Main() int {
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A read from a pipe cannot be cancelled, so an interrupted run gets only a moment to clean up.
	done := make(chan int, 1)
	streams := Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, plugin: pluginName(os.Args[0])}
	go func() { done <- Run(ctx, streams, os.Args[1:]) }()
	select {
	case code := <-done:
		return code
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(200 * time.Millisecond):
	}
	return exitInterrupted
}

// Run runs a command line, and returns its exit code.
func Run(ctx context.Context, streams Streams, args []string) int {
	if isTerminal(streams.Err) {
		streams.progress = startProgress(streams.Err)
		defer streams.progress.stop()
		ctx = progress.With(ctx, &streams.progress.meter)
	}

	command := newRootCommand(streams)
	command.SetArgs(append([]string{}, args...)) // For nil, cobra would read the process's own.
	err := command.ExecuteContext(ctx)
	switch status, isStatus := errors.AsType[exitStatus](err); {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		streams.say("interrupted")
		return exitInterrupted
	case isStatus:
		return int(status)
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		streams.say("error: " + line)
	}
	return exitBadInput
}

// say writes a line to standard error.
func (s Streams) say(line string) {
	s.progress.makeWayFor(func() { _, _ = fmt.Fprintln(s.Err, report.Plain(s.asInvoked(line))) })
}

func (s Streams) colour() bool {
	return isTerminal(s.Out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
