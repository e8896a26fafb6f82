package judge

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Record is all that the real side gives, so the simulator can be judged again with no servers.
type Record struct {
	*Case
	// Dump is the cluster at rest before the change, in YAML.
	Dump string
	// Start is the outcome at the time of the Dump, and End after the change.
	Start, End Outcome
}

func recordPath(folder string, seed int) string {
	return filepath.Join(folder, fmt.Sprintf("%05d.json", seed))
}

// Save writes the record to a folder, under its seed.
func (r *Record) Save(folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	return os.WriteFile(recordPath(folder, r.Seed), must(json.MarshalIndent(r, "", " ")), 0o600)
}

// Load reads what Save wrote.
func Load(folder string, seed int) (*Record, error) {
	text, err := os.ReadFile(recordPath(folder, seed))
	if err != nil {
		return nil, err
	}
	record := &Record{}
	return record, json.Unmarshal(text, record)
}
