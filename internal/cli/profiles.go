package cli

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"

	"github.com/spf13/pflag"
)

// profiles names the files for go tool pprof.
type profiles struct{ cpu, memory string }

func (p *profiles) addFlags(set *pflag.FlagSet) {
	set.StringVar(&p.cpu, "cpuprofile", "", "write a CPU profile to `FILE`")
	set.StringVar(&p.memory, "memprofile", "", "write a profile of allocations to `FILE`")
}

// around profiles work. If that fails before the files are known not to be inputs, they are not written.
func (p *profiles) around(outputs *outputFiles, work func() error) error {
	var cpu bytes.Buffer
	if p.cpu != "" {
		outputs.add(p.cpu)
		if err := pprof.StartCPUProfile(&cpu); err != nil {
			return err
		}
	}
	if p.memory != "" {
		outputs.add(p.memory)
	}

	err := work()
	if p.cpu != "" {
		pprof.StopCPUProfile()
	}
	if !outputs.cleared {
		return err
	}

	if p.cpu != "" {
		err = errors.Join(err, writeFile(p.cpu, func(w io.Writer) error {
			_, err := cpu.WriteTo(w)
			return err
		}))
	}
	if p.memory != "" {
		runtime.GC() // The profile is as of the last collection.
		err = errors.Join(err, writeFile(p.memory, func(w io.Writer) error { return pprof.Lookup("allocs").WriteTo(w, 0) }))
	}
	return err
}
