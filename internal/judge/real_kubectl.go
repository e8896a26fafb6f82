//go:build live

package judge

import (
	"path"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
)

var refusal = regexp.MustCompile(`"([a-z0-9-]+)" (is (?:invalid|forbidden).*)`)

// apply adds to refused the API server's words for each object that it refuses.
func (r *realCluster) apply(manifests []Manifest, refused map[string]string) {
	if len(manifests) == 0 {
		return
	}
	// With OpenAPI, kubectl parses the schema again for each object. Its built-in types have the same merge keys.
	command := r.plane.Command(r.t, "apply", "--validate=false", "--openapi-patch=false", "-o", "name", "-f", "-")
	var complaints strings.Builder
	command.Stdin = strings.NewReader(joined(manifests))
	command.Stderr = &complaints
	output, err := command.Output()

	accepted := map[string]bool{}
	for name := range strings.FieldsSeq(string(output)) {
		accepted[path.Base(name)] = true
	}
	for _, match := range refusal.FindAllStringSubmatch(complaints.String(), -1) {
		refused[match[1]] = match[2]
	}
	for _, m := range manifests {
		require.NotEqual(r.t, accepted[m.Name], refused[m.Name] != "", "%s must be either accepted or refused: %v: %s", m.Name, err, &complaints)
	}
}

func (r *realCluster) delete(manifests []Manifest) {
	if len(manifests) > 0 {
		r.plane.Kubectl(r.t, joined(manifests), "delete", "--wait=false", "-f", "-")
	}
}
