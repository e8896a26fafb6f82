package judge

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	v1 "k8s.io/api/core/v1"
)

// A form is a way to give the simulator a change.
type form string

const (
	// laidOver is -f DUMP -f CHANGE.
	laidOver form = "simulate"
	// twoVersions is diff -f DUMP --before OLD --after NEW.
	twoVersions form = "diff"
)

// forms leaves out the diff where something was wrong before, since that judges only what gets worse.
func (r *Record) forms() []form {
	if r.Start.troubled() {
		return []form{laidOver}
	}
	return []form{laidOver, twoVersions}
}

// scenario is the simulator's input.
type scenario struct {
	files []txtar.File
	// args name the files with a prefix, which is their folder.
	args   []string
	prefix string
}

func (r *Record) scenario(f form, prefix string) *scenario {
	s := &scenario{prefix: prefix}
	s.addFile("-f", r.name()+".yaml", joined(r.NodeGroups)+r.Dump)
	if f == twoVersions {
		s.addFile("--before", r.name()+".before.yaml", joined(r.Before))
		s.addFile("--after", r.name()+".after.yaml", joined(r.After))
	} else {
		s.addFile("-f", r.name()+".change.yaml", joined(r.Applied))
		for _, m := range r.Deleted {
			s.args = append(s.args, "--delete", strings.ToLower(m.Kind)+"/"+r.namespace()+"/"+m.Name)
		}
	}
	if r.Drain != "" {
		s.args = append(s.args, "--drain", v1.LabelHostname+"="+r.Drain)
	}
	s.args = append(s.args, "--until-stable")
	return s
}

// addFile leaves out an empty one, which would count as incomplete input.
func (s *scenario) addFile(flag, name, text string) {
	if text != "" {
		s.files = append(s.files, txtar.File{Name: name, Data: []byte(text)})
		s.args = append(s.args, flag, s.prefix+name)
	}
}

// gated is the whole command line.
func (s *scenario) gated(f form) []string {
	args := slices.Concat(s.args, []string{"--fail-on", "pending"})
	if f == twoVersions {
		return slices.Insert(args, 0, "diff")
	}
	return args
}

// asCase is an archive of files for internal/cli/testdata/cases, with the real outcome as the right answer.
func (r *Record) asCase(f form) string {
	s := r.scenario(f, "")
	entry := map[string]any{"about": "On a real control plane: " + r.End.facts(boundByWorkload, 0).String() + ".", "args": s.gated(f), "exit": 0}
	if r.End.troubled() {
		entry["exit"] = 1
	}
	if f == laidOver {
		entry["stuckPods"] = r.stuckPods()
	}

	list := txtar.File{Name: r.name() + ".cases.json", Data: must(json.MarshalIndent(map[string]any{r.name(): entry}, "", "  "))}
	return string(txtar.Format(&txtar.Archive{Files: slices.Insert(s.files, 0, list)}))
}

// stuckPods leaves out those of DaemonSets, as a case's count does.
func (r *Record) stuckPods() int {
	count := 0
	for _, m := range r.After {
		if w := r.End.Workloads[m.Name]; w != nil && m.Kind != "DaemonSet" {
			count += w.Stuck
		}
	}
	return count
}
