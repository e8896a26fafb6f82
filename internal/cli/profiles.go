package cli

import (
	"bytes"
	"errors"
	"os"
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

func (p *profiles) around(work func() error) error {
	var cpu, memory bytes.Buffer
	if p.cpu != "" {
		if err := pprof.StartCPUProfile(&cpu); err != nil {
			return err
		}
	}
	err := work()
	if p.cpu != "" {
		pprof.StopCPUProfile()
		err = errors.Join(err, os.WriteFile(p.cpu, cpu.Bytes(), 0o644))
	}
	if p.memory != "" {
		runtime.GC() // The profile is as of the last collection.
		err = errors.Join(err, pprof.Lookup("allocs").WriteTo(&memory, 0), os.WriteFile(p.memory, memory.Bytes(), 0o644))
	}
	return err
}
